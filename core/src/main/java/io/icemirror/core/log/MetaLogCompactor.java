package io.icemirror.core.log;

import io.icemirror.core.control.Notices;
import io.icemirror.core.model.LogState;
import io.icemirror.core.runtime.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Keeps the cost of an append, and of a start, independent of the meta log's age. */
public final class MetaLogCompactor {
  /** The appends between two rounds, and the Iceberg snapshots that a round keeps. */
  public static final int INTERVAL = 16;

  /** Upkeep delays the next batch, so its merges are small. */
  private static final Tiers TIERS = new Tiers(4, 64, 2 << 20);

  private static final int MOST_ENTRIES_AFTER_STATE = 512;

  private final Table table;
  private final MetaFiles files;
  private final Notices notices;
  private final Duration retention;
  private final Clock clock;

  MetaLogCompactor(Table table, MetaFiles files, Notices notices, Duration retention, Clock clock) {
    this.clock = clock;
    this.notices = notices;
    this.table = table;
    this.files = files;
    this.retention = retention;
  }

  /** Runs one round on the snapshot that ends at {@code state}. It fails if that is not current. */
  void run(Snapshot snapshot, MetaHead head, LogState state) {
    List<DataFile> before = IcebergCommits.dataFiles(table, snapshot);
    long now = clock.millis();
    long keepFrom = now - retention.toMillis();
    DataFile full = null;
    List<DataFile> history = new ArrayList<>();
    List<DataFile> tail = new ArrayList<>();
    for (DataFile file : sorted(before)) {
      if (name(file).state()) {
        full = file;
      } else {
        (name(file).last() <= head.statePosition() ? history : tail).add(file);
      }
    }
    while (!history.isEmpty() && name(history.get(0)).time() < keepFrom) {
      history.remove(0);
    }
    // Entries are only history once a state follows them, so the log can do without damaged ones.
    List<DataFile> damaged = new ArrayList<>();
    history = merged(history, keepFrom, damaged);
    tail = merged(tail, Long.MIN_VALUE, damaged);
    // A state is written once the entries after the last one rival it in size, which bounds both
    // what a start reads and the share of all writing that goes to states.
    if (full == null
        || !damaged.isEmpty()
        || 4 * tail.stream().mapToLong(DataFile::fileSizeInBytes).sum() >= full.fileSizeInBytes()
        || head.position() - head.statePosition() >= MOST_ENTRIES_AFTER_STATE) {
      full = files.writeState(state, now);
      history.addAll(tail);
      tail.clear();
    }
    tail.add(0, full);
    Set<DataFile> after = Collections.newSetFromMap(new IdentityHashMap<>());
    after.addAll(history);
    after.addAll(tail);

    OverwriteFiles update = table.newOverwrite();
    for (DataFile file : before) {
      if (!after.remove(file)) {
        update.deleteFile(file);
      }
    }
    after.forEach(update::addFile);
    new MetaHead(head.position(), tail.stream().map(MetaLogCompactor::name).toList(), 0)
        .recordIn(update);
    IcebergCommits.onTopOf(snapshot, table, update);
    for (DataFile file : damaged) {
      notices.post(
          "The meta log's file %s was damaged or gone, so `icemirror log` lacks its entries. No rows are lost. Check the log's storage."
              .formatted(name(file).path()));
    }
    table
        .expireSnapshots()
        .planWith(IcebergCommits.workers(table))
        .expireOlderThan(Long.MAX_VALUE)
        .retainLast(INTERVAL)
        .commit();
  }

  private List<DataFile> merged(List<DataFile> run, long keepFrom, List<DataFile> damaged) {
    List<DataFile> result = new ArrayList<>(run);
    for (List<DataFile> group : TIERS.groups(run, DataFile::fileSizeInBytes)) {
      try {
        result.add(files.merge(group.stream().map(MetaLogCompactor::name).toList(), keepFrom));
        result.removeAll(group);
      } catch (RuntimeException e) {
        List<DataFile> unsound = group.stream().filter(file -> !files.isSound(name(file))).toList();
        if (unsound.isEmpty()) {
          throw e;
        }
        result.removeAll(unsound);
        damaged.addAll(unsound);
      }
    }
    return sorted(result);
  }

  private static List<DataFile> sorted(List<DataFile> files) {
    List<DataFile> sorted = new ArrayList<>(files);
    sorted.sort(Comparator.comparingLong(file -> name(file).first()));
    return sorted;
  }

  private static MetaFile name(DataFile file) {
    return MetaFile.parse(file.location());
  }
}
