package io.icemirror.core.maintenance;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Decides how much of a table's history may be given up. */
final class Retention {
  /**
   * A table that is rebuilt every few seconds would otherwise add to the cost of each batch for
   * days.
   */
  static final int MOST_DROPPED_TABLES = 256;

  static final int MOST_COPIES = 256;

  private Retention() {}

  /** Returns when a table was dropped; the end of time if it was not. */
  static long dropTime(TableLog log) {
    return log.events().stream()
        .filter(event -> event.operation() instanceof Operation.Ended ended && ended.dropped())
        .mapToLong(Event::time)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  /** Returns the time before which dropped tables are too many to keep; 0 if none are. */
  static long surplusDropsBefore(LogState state) {
    return state.tables().values().stream()
        .map(Retention::dropTime)
        .filter(time -> time != Long.MAX_VALUE)
        .sorted(Comparator.reverseOrder())
        .skip(MOST_DROPPED_TABLES - 1)
        .findFirst()
        .orElse(0L);
  }

  /**
   * Returns the time before which a part of the table has too many snapshots to keep; 0 if none
   * has.
   */
  static long surplusCopiesBefore(TableLog log) {
    Map<Long, Integer> copies = new HashMap<>();
    for (int i = log.events().size() - 1; i >= 0; i--) {
      Event event = log.events().get(i);
      if (event.operation() instanceof Operation.SnapshotDone done
          && copies.merge(done.part(), 1, Integer::sum) == MOST_COPIES) {
        return event.time();
      }
    }
    return 0;
  }

  /**
   * Returns the expiry of what happened before a time and at or before {@code held}, if any did.
   */
  static Optional<Operation.Expired> due(TableLog log, long beforeTime, long held) {
    long old = 0;
    for (Event event : log.events()) {
      if (event.time() >= beforeTime || event.position() > held) {
        break;
      }
      old = event.position();
    }
    long through = permitted(log, old);
    return through > 0 && log.shrinksBy(through)
        ? Optional.of(new Operation.Expired(log.id(), through))
        : Optional.empty();
  }

  /**
   * Lowers a position until every snapshot after it, done or awaited, keeps the changes it needs.
   */
  static long permitted(TableLog log, long position) {
    long through = position;
    TableState current = log.current();
    for (TableState.Part part : current.parts().values()) {
      if (current.mirrored() && part.wanted()) {
        through = Math.min(through, part.wantedAt());
      }
    }
    for (int i = log.events().size() - 1; i >= 0; i--) {
      Event event = log.events().get(i);
      if (event.position() > through && event.operation() instanceof Operation.SnapshotDone done) {
        through = Math.min(through, done.wantedAt());
      }
    }
    return through;
  }
}
