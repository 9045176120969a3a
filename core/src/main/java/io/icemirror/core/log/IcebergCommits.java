package io.icemirror.core.log;

import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.LocalFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.relocated.com.google.common.util.concurrent.MoreExecutors;
import org.apache.iceberg.util.ThreadPools;
import org.jspecify.annotations.Nullable;

/** What the meta log and the change logs have in common as Iceberg tables. */
public final class IcebergCommits {
  public static final String FORMAT = "icemirror.format";
  static final String MIRROR = "icemirror.mirror";
  static final String LOG_ID = "icemirror.log-id";

  private IcebergCommits() {}

  public static Map<String, String> newProperties(String mirror, String logId) {
    return new HashMap<>(
        Map.of(
            FORMAT,
            Integer.toString(Layout.FORMAT),
            MIRROR,
            mirror,
            LOG_ID,
            logId,
            TableProperties.FORMAT_VERSION,
            "2",
            // Iceberg would rebase a commit that lost; ours must look at what won.
            TableProperties.COMMIT_NUM_RETRIES,
            "0",
            TableProperties.AVRO_COMPRESSION_LEVEL,
            "1"));
  }

  /** Commits only if the table's current snapshot is still {@code parent}. */
  public static void onTopOf(@Nullable Snapshot parent, Table table, SnapshotUpdate<?> update) {
    update.validateWith(
        ancestors -> {
          Iterator<Snapshot> newestFirst = ancestors.iterator();
          return newestFirst.hasNext()
              ? parent != null && newestFirst.next().snapshotId() == parent.snapshotId()
              : parent == null;
        });
    // A catalog that repeats a statement after a lost reply reports a conflict with itself, and
    // Iceberg would then delete the manifests of a commit that took place.
    Queue<String> unused = new ConcurrentLinkedQueue<>();
    update.deleteWith(unused::add);
    update.scanManifestsWith(workers(table));
    update.writeManifestsWith(workers(table), 1);
    update.commit();
    unused.forEach(table.io()::deleteFile);
  }

  /** Iceberg sleeps 10 ms whenever it waits for its pool, which is more than a local file takes. */
  public static ExecutorService workers(Table table) {
    return table.io() instanceof LocalFileIO
        ? MoreExecutors.newDirectExecutorService()
        : ThreadPools.getWorkerPool();
  }

  /** Returns the data files of a snapshot, without their statistics. */
  public static List<DataFile> dataFiles(Table table, @Nullable Snapshot snapshot) {
    List<DataFile> files = new ArrayList<>();
    if (snapshot != null) {
      for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
        try (ManifestReader<DataFile> reader =
            ManifestFiles.read(manifest, table.io(), table.specs())) {
          reader.forEach(file -> files.add(file.copyWithoutStats()));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return files;
  }
}
