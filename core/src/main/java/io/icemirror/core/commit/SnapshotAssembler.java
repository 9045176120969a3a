package io.icemirror.core.commit;

import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Collects the ranges of snapshots, so that each part's snapshot enters the log whole.
 *
 * <p>A snapshot serves the request that it was begun for. It also serves a later one whose entry
 * ends no later than its LSN, because it has seen whatever caused that request.
 */
final class SnapshotAssembler {
  private record PartId(int table, long part) {}

  private record AttemptId(PartId part, long lsn) {}

  /** The position and the end LSN of the entry that last asked for a part. */
  private record Asked(long position, long endLsn) {}

  private static final class Attempt {
    private final Report.Copied first;
    private final SortedMap<Integer, Report.Copied> ranges = new TreeMap<>();

    /** Whether a commit has found it complete and passed, and yet could not use it. */
    private boolean passedOver;

    Attempt(Report.Copied first) {
      this.first = first;
    }

    PartId part() {
      return new PartId(first.table(), first.part());
    }

    boolean isReadyBy(long endLsn) {
      return ranges.size() == first.ranges()
          && endLsn >= first.lsn()
          && ranges.values().stream().allMatch(range -> endLsn >= range.heardBy());
    }

    List<LogFile> files() {
      return ranges.values().stream().flatMap(range -> range.files().stream()).toList();
    }
  }

  private final Map<AttemptId, Attempt> attempts = new LinkedHashMap<>();
  private final Map<PartId, Asked> requests = new HashMap<>();
  private final List<LogFile> abandoned = new ArrayList<>();

  void add(Report.Copied range) {
    AttemptId id = new AttemptId(new PartId(range.table(), range.part()), range.lsn());
    Report.Copied twin =
        attempts.computeIfAbsent(id, key -> new Attempt(range)).ranges.put(range.range(), range);
    if (twin != null) {
      abandoned.addAll(twin.files());
    }
  }

  /** Takes note of an entry that is about to be appended. */
  void note(Entry entry) {
    for (Operation operation : entry.operations()) {
      if (operation instanceof Operation.SnapshotWanted wanted) {
        requests.put(
            new PartId(wanted.table(), wanted.part()), new Asked(entry.position(), entry.endLsn()));
      } else if (operation instanceof Operation.SnapshotDone done) {
        requests.remove(new PartId(done.table(), done.part()));
      } else if (operation instanceof Operation.Emptied emptied) {
        requests.remove(new PartId(emptied.table(), emptied.part()));
      } else if (operation instanceof Operation.PartRemoved removed) {
        requests.remove(new PartId(removed.table(), removed.part()));
      } else if (operation instanceof Operation.Ended ended) {
        requests.keySet().removeIf(part -> part.table() == ended.table());
      }
    }
  }

  /** Returns whether a log that reaches this LSN may take a snapshot that it could not before. */
  boolean hasNewsBy(long endLsn) {
    return attempts.values().stream()
        .anyMatch(attempt -> !attempt.passedOver && attempt.isReadyBy(endLsn));
  }

  /**
   * Removes and returns the snapshots that are complete, still wanted, and passed by the stream.
   */
  List<Operation> take(LogState state, long endLsn) {
    List<Operation> done = new ArrayList<>();
    Map<Integer, Optional<TableState>> tables = new HashMap<>();
    Set<PartId> settled = new HashSet<>();
    for (Iterator<Attempt> each = attempts.values().iterator(); each.hasNext(); ) {
      Attempt attempt = each.next();
      Report.Copied copy = attempt.first;
      if (copy.epoch() != state.epoch() || !attempt.isReadyBy(endLsn)) {
        continue;
      }
      Optional<TableState> table = tables.computeIfAbsent(copy.table(), id -> current(state, id));
      long request = table.map(found -> servedRequest(attempt, found)).orElse(0L);
      if (request > 0
          && table.orElseThrow().wants(copy.part(), request, copy.fields())
          && settled.add(attempt.part())) {
        done.add(
            new Operation.SnapshotDone(
                copy.table(), copy.part(), request, copy.lsn(), attempt.files()));
        each.remove();
      }
    }
    return done;
  }

  /**
   * Gives up the snapshots that can serve no request. Until the stream has gone past a snapshot's
   * LSN, such a request may still come.
   */
  void abandonUseless(LogState state, long endLsn) {
    Map<Integer, Optional<TableState>> tables = new HashMap<>();
    for (Iterator<Attempt> each = attempts.values().iterator(); each.hasNext(); ) {
      Attempt attempt = each.next();
      Report.Copied copy = attempt.first;
      attempt.passedOver = attempt.isReadyBy(endLsn);
      if (copy.epoch() != state.epoch()
          || (state.endLsn() > copy.lsn()
              && tables
                  .computeIfAbsent(copy.table(), id -> current(state, id))
                  .filter(table -> servedRequest(attempt, table) > 0)
                  .isEmpty())) {
        abandoned.addAll(attempt.files());
        each.remove();
      }
    }
  }

  /** Removes and returns the files that will never be logged. */
  List<LogFile> takeAbandoned() {
    List<LogFile> files = List.copyOf(abandoned);
    abandoned.clear();
    return files;
  }

  /** Returns the position of the part's open request if the snapshot is late enough; else 0. */
  private long servedRequest(Attempt attempt, TableState table) {
    TableState.Part part = table.parts().get(attempt.first.part());
    if (!table.mirrored() || part == null) {
      return 0;
    }
    Asked asked = requests.get(attempt.part());
    boolean seen =
        asked != null
            && asked.position() == part.wantedAt()
            && asked.endLsn() <= attempt.first.lsn();
    return seen || part.wantedAt() == attempt.first.wantedAt() ? part.wantedAt() : 0;
  }

  private static Optional<TableState> current(LogState state, int table) {
    return Optional.ofNullable(state.tables().get(table)).map(TableLog::current);
  }
}
