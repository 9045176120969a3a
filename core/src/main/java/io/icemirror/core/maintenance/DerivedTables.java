package io.icemirror.core.maintenance;

import io.icemirror.core.log.IcebergCommits;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.storage.Layout;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the publisher's tables share. Each can be made again from the meta log's state. */
final class DerivedTables {
  /** In a snapshot's summary: the position of the meta log that it shows. */
  static final String POSITION = "icemirror.position";

  private static final Logger LOG = LoggerFactory.getLogger(DerivedTables.class);

  private DerivedTables() {}

  static Map<String, String> newProperties(LogState state) {
    Map<String, String> properties = IcebergCommits.newProperties(state.mirror(), state.id());
    properties.put(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");
    // With the publisher's shortest pause, a metadata file lasts about a minute.
    properties.put(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "30");
    properties.put(TableProperties.MANIFEST_MIN_MERGE_COUNT, "8");
    return properties;
  }

  /**
   * Returns the table. One whose files are gone, or that predates a move of the log, is replaced.
   */
  static BaseTable open(
      Lake lake,
      TableIdentifier name,
      String folder,
      Schema schema,
      Map<String, String> properties) {
    // A second look tells a file that is gone from one that a commit has just replaced.
    for (int look = 0; look < 2; look++) {
      try {
        BaseTable table = lake.loadOrCreate(name, folder, schema, properties);
        TableMetadata metadata = table.operations().current();
        Layout.requireKnownFormat(
            metadata.propertyAsInt(IcebergCommits.FORMAT, 0), table.location());
        if (table.location().equals(lake.locate(folder))) {
          IcebergCommits.dataFiles(table, metadata.currentSnapshot());
          return table;
        }
      } catch (NotFoundException e) {
        LOG.debug("A file of {} is gone", name, e);
      }
    }
    lake.catalog().dropTable(name, false);
    lake.store().deleteFolder(folder);
    return lake.loadOrCreate(name, folder, schema, properties);
  }

  /** Keeps a superseded job from taking a table back to an older state. */
  static void requireNotAhead(@Nullable Snapshot current, long position, Table table) {
    if (current != null && position(current) > position) {
      throw new IllegalStateException(
          "Another job has published %s through entry %d"
              .formatted(table.name(), position(current)));
    }
  }

  /** Expires the snapshots whose successors show at most this position; returns whether any. */
  static boolean expire(
      Table table, TableMetadata metadata, long position, ExpireSnapshots.CleanupLevel level) {
    List<Long> replaced =
        metadata.snapshots().stream()
            .filter(snapshot -> snapshot.parentId() != null && position(snapshot) <= position)
            .map(Snapshot::parentId)
            .filter(parent -> metadata.snapshot(parent) != null)
            .toList();
    if (replaced.isEmpty()) {
      return false;
    }
    ExpireSnapshots expiry =
        table
            .expireSnapshots()
            .planWith(IcebergCommits.workers(table))
            .cleanupLevel(level)
            .cleanExpiredMetadata(true);
    replaced.forEach(expiry::expireSnapshotId);
    expiry.commit();
    return true;
  }

  private static long position(Snapshot snapshot) {
    return Long.parseLong(snapshot.summary().getOrDefault(POSITION, "0"));
  }
}
