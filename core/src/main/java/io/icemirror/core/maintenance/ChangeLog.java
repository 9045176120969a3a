package io.icemirror.core.maintenance;

import io.icemirror.core.log.Damage;
import io.icemirror.core.log.IcebergCommits;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.ParquetInput;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.storage.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/**
 * The Iceberg table that shows one table's history. It is brought up to date by comparing files,
 * not by replaying entries, so a repeat changes nothing. After a failure, open it again.
 */
final class ChangeLog {
  private static final String CREATED_AT = "icemirror.created-at";
  private static final String SHAPE_VERSION = "icemirror.shape-version";

  private final Lake lake;
  private final BaseTable table;
  private final Map<String, DataFile> files = new HashMap<>();
  private TableMetadata metadata;
  private @Nullable TableLog shown;

  ChangeLog(Lake lake, LogState state, int id) {
    Map<String, String> properties = DerivedTables.newProperties(state);
    properties.put("icemirror.table-id", Integer.toString(id));
    // Catalogs that hand out credentials for a table's files take this as one of its places.
    properties.put(TableProperties.WRITE_DATA_LOCATION, lake.locate(Layout.DATA + "/" + id));
    properties.put(CREATED_AT, Long.toString(state.position()));
    this.lake = lake;
    this.table =
        DerivedTables.open(
            lake,
            lake.changeLogName(id),
            Layout.changes(id),
            ChangeLogSchema.initial(),
            properties);
    this.metadata = table.operations().current();
    IcebergCommits.dataFiles(table, metadata.currentSnapshot())
        .forEach(file -> files.put(file.location(), file));
  }

  /** Removes the change log of a table that the state no longer has. Data files stay. */
  static void remove(Lake lake, LogState state, int id) {
    // A superseded job does not know the tables that its successor has added.
    if (lake.loadChangeLog(id)
        .filter(
            found ->
                Long.parseLong(found.properties().getOrDefault(CREATED_AT, "0")) > state.position())
        .isPresent()) {
      return;
    }
    lake.catalog().dropTable(lake.changeLogName(id), false);
    lake.store().deleteFolder(Layout.changes(id));
  }

  boolean shows(TableLog log) {
    return log == shown || log.equals(shown);
  }

  TableMetadata metadata() {
    return metadata;
  }

  void publish(TableLog log, long position) {
    DerivedTables.requireNotAhead(metadata.currentSnapshot(), position, table);
    installShape(
        log.current().shape(),
        log.events().stream().anyMatch(event -> event.operation() instanceof Operation.Reloads));
    Map<String, DataFile> removed = new HashMap<>(files);
    List<DataFile> added = new ArrayList<>();
    for (LogFile file : log.files()) {
      if (removed.remove(lake.locate(file.path())) == null) {
        added.add(describe(file));
      }
    }
    // Even an empty table gets a snapshot, so that readers always have one to ask for.
    // Those who ask for one get its own schema, so a new schema needs a snapshot too.
    Snapshot current = metadata.currentSnapshot();
    if (!removed.isEmpty()
        || !added.isEmpty()
        || current == null
        || !Objects.equals(current.schemaId(), metadata.currentSchemaId())) {
      SnapshotUpdate<?> update = update(added, removed.values());
      update.set(DerivedTables.POSITION, Long.toString(position));
      IcebergCommits.onTopOf(metadata.currentSnapshot(), table, update);
      files.keySet().removeAll(removed.keySet());
      added.forEach(file -> files.put(file.location(), file.copyWithoutStats()));
      metadata = table.operations().current();
      DerivedTables.requireNotAhead(metadata.currentSnapshot(), position, table);
    }
    shown = log;
  }

  /** Expires the snapshots that had been replaced by the given position. */
  void expire(long position) {
    if (DerivedTables.expire(
        table, metadata, position, ExpireSnapshots.CleanupLevel.METADATA_ONLY)) {
      reload();
    }
  }

  private SnapshotUpdate<?> update(List<DataFile> added, Collection<DataFile> removed) {
    if (removed.isEmpty()) {
      AppendFiles append = table.newAppend();
      added.forEach(append::appendFile);
      return append;
    }
    OverwriteFiles overwrite = table.newOverwrite();
    added.forEach(overwrite::addFile);
    removed.forEach(overwrite::deleteFile);
    return overwrite;
  }

  /** Iceberg's own schema updates would allot field ids other than those in the files. */
  private void installShape(TableShape shape, boolean needsVersions) {
    boolean hasVersions = metadata.schema().findField(Column.DATA_VERSION.id()) != null;
    int installed = metadata.propertyAsInt(SHAPE_VERSION, 0);
    if (installed > shape.version()
        || (installed == shape.version()
            && (hasVersions || !needsVersions)
            && !ChangeLogSchema.hasReservedName(metadata.schema()))) {
      return;
    }
    TableMetadata changed =
        TableMetadata.buildFrom(metadata)
            .setCurrentSchema(
                ChangeLogSchema.of(shape, hasVersions || needsVersions),
                Math.max(metadata.lastColumnId(), shape.lastFieldId()))
            .setProperties(
                Map.of(
                    SHAPE_VERSION,
                    Integer.toString(shape.version()),
                    "icemirror.source-schema",
                    shape.source().schema(),
                    "icemirror.source-table",
                    shape.source().table(),
                    "icemirror.target-schema",
                    shape.target().schema(),
                    "icemirror.target-table",
                    shape.target().table()))
            .build();
    table.operations().commit(metadata, changed);
    reload();
  }

  /** Reads the metadata after a commit of ours that left the files as they were. */
  private void reload() {
    Snapshot current = metadata.currentSnapshot();
    metadata = table.operations().current();
    if (!Objects.equals(current, metadata.currentSnapshot())) {
      throw new IllegalStateException("Another job is writing " + table.name());
    }
  }

  private DataFile describe(LogFile file) {
    String location = lake.locate(file.path());
    try (ParquetFileReader reader = ParquetInput.open(lake.io(), location, file.bytes())) {
      return DataFiles.builder(PartitionSpec.unpartitioned())
          .withPath(location)
          .withFormat(FileFormat.PARQUET)
          .withFileSizeInBytes(file.bytes())
          .withMetrics(
              ParquetUtil.footerMetrics(
                  reader.getFooter(), Stream.empty(), MetricsConfig.getDefault()))
          .withSplitOffsets(ParquetUtil.getSplitOffsets(reader.getFooter()))
          .build();
    } catch (IOException | RuntimeException e) {
      Damage.report(lake, List.of(file));
      throw new IllegalStateException("Cannot read " + location, e);
    }
  }
}
