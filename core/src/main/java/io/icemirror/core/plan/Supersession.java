package io.icemirror.core.plan;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Which rows of a change log no longer count towards the table's contents.
 *
 * @param beforeLsn by file id: the file's rows with a lower commit LSN are superseded
 * @param complete whether the other rows add up to the table's contents; false once a base expires
 * @param missed the lost files with rows that are not superseded
 */
public record Supersession(
    SortedMap<Long, Long> beforeLsn, boolean complete, List<Operation.Lost> missed) {
  public static Supersession of(TableLog log) {
    SortedMap<Long, Long> beforeLsn = new TreeMap<>();
    Map<Long, Operation.OnTable> bases = new HashMap<>();
    List<Operation.Lost> missed = new ArrayList<>();
    boolean complete = true;
    for (int i = log.events().size() - 1; i >= 0; i--) {
      Event event = log.events().get(i);
      Operation.OnTable operation = event.operation();
      for (LogFile file : event.files()) {
        Operation.OnTable later = bases.get(file.part());
        if (later instanceof Operation.SnapshotDone done
            && operation instanceof Operation.Changed
            && event.position() > done.wantedAt()
            && file.lastCommitLsn() >= done.lsn()) {
          if (file.firstCommitLsn() < done.lsn()) {
            beforeLsn.put(file.id(), done.lsn());
          }
        } else if (later != null) {
          beforeLsn.put(file.id(), Long.MAX_VALUE);
        }
      }
      if (operation instanceof Operation.Lost lost) {
        Operation.OnTable later = bases.get(lost.file().part());
        if (later == null
            || (later instanceof Operation.SnapshotDone done
                && event.position() > done.wantedAt()
                && lost.file().lastCommitLsn() >= done.lsn())) {
          missed.add(lost);
        }
      } else if (operation instanceof Operation.PartRemoved removed) {
        bases.putIfAbsent(removed.part(), removed);
      } else if (operation instanceof Operation.Emptied emptied
          && bases.putIfAbsent(emptied.part(), emptied) == null) {
        complete &= log.expiredThrough() < event.position();
      } else if (operation instanceof Operation.SnapshotDone done
          && bases.putIfAbsent(done.part(), done) == null) {
        complete &= log.expiredThrough() <= done.wantedAt();
      }
    }
    return new Supersession(beforeLsn, complete && missed.isEmpty(), missed);
  }
}
