package io.icemirror.warehouse.delta;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation.Changed;
import io.icemirror.core.model.Operation.Defined;
import io.icemirror.core.model.Operation.Emptied;
import io.icemirror.core.model.Operation.Lost;
import io.icemirror.core.model.Operation.PartRemoved;
import io.icemirror.core.model.Operation.Reloads;
import io.icemirror.core.model.Operation.SnapshotDone;
import io.icemirror.core.model.Operation.SnapshotWanted;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableState;
import io.icemirror.core.plan.Slice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/** Answers questions about a range of one table's events: after one position, through another. */
final class EventRange {
  private final TableLog log;
  private final Set<Integer> wholeRowVersions = new HashSet<>();

  EventRange(TableLog log) {
    this.log = log;
    for (Event event : log.events()) {
      if (event.operation() instanceof Defined defined && defined.shape().wholeRows()) {
        wholeRowVersions.add(defined.shape().version());
      }
    }
  }

  /** Returns the rows of change files. */
  List<Slice> changes(long after, long through) {
    List<Slice> slices = new ArrayList<>();
    for (Event event : within(after, through)) {
      if (event.operation() instanceof Changed || event.operation() instanceof Reloads) {
        Slice.Bounds bounds =
            new Slice.Bounds(
                event.firstPosition() > after ? 0 : after,
                event.position() <= through ? Long.MAX_VALUE : through,
                0,
                Long.MAX_VALUE);
        int version = event.operation() instanceof Reloads ? Slice.VERSION_IN_ROWS : 0;
        slices.add(new Slice(event.files().get(0), event.position(), version, bounds));
      }
    }
    return slices;
  }

  /** Tells whether the slices' rows have all their values, the deleted rows too. */
  boolean whole(List<Slice> slices) {
    return slices.stream().map(Slice::file).allMatch(this::whole);
  }

  /** Tells whether the change files alone give the difference. */
  boolean selfContained(long after, long through) {
    return !replacesRows(after, through) && whole(changes(after, through));
  }

  boolean replacesRows(long after, long through) {
    return within(after, through).stream().anyMatch(EventRange::replacesRows);
  }

  /** Tells whether the table may have gained rows that no change file has. */
  boolean missesRows(long after, long through) {
    return within(after, through).stream()
        .anyMatch(e -> e.operation() instanceof SnapshotDone || e.operation() instanceof Lost);
  }

  /** Returns why the table's contents are unknown somewhere in the range, if they are. */
  Optional<String> gap(long after, long through) {
    return within(after, through).stream()
        .filter(event -> event.gap().isPresent())
        .map(EventRange::explain)
        .findFirst();
  }

  /**
   * Returns why the table's contents may be unknown at a time. A merged file has only the time of
   * its last rows.
   */
  Optional<String> gapAt(Instant time) {
    return log.events().stream()
        .filter(event -> event.gap().isPresent() && event.time() > time.toEpochMilli())
        .filter(event -> timeAt(event.firstPosition()) <= time.toEpochMilli())
        .map(EventRange::explain)
        .findFirst();
  }

  private static String explain(Event gap) {
    return gap.operation() instanceof Lost lost
        ? "its file " + lost.file().path() + " " + lost.problem()
        : "it was truncated so often then that only $changes still has those rows";
  }

  boolean changesRows(long after, long through) {
    return lastUnchanged(after, through) < through;
  }

  /** Returns the last position through which the table's rows are as they were at {@code after}. */
  long lastUnchanged(long after, long through) {
    return before(after, through, e -> e.operation() instanceof Changed || replacesRows(e));
  }

  /** Returns the last position through which the change files alone give the difference. */
  long lastSelfContained(long after, long through) {
    return before(
        after,
        through,
        event ->
            replacesRows(event)
                || (event.operation() instanceof SnapshotWanted wanted && wanted.invalid())
                || (event.operation() instanceof Changed changed && !whole(changed.file())));
  }

  /** Returns the last position that was logged by a time, and where the table's rows are known. */
  OptionalLong positionAt(Instant time, long through) {
    List<Event> events = log.events();
    for (int i = events.size() - 1; i >= 0; i--) {
      if (events.get(i).time() <= time.toEpochMilli()) {
        long position = Math.min(through, Math.max(events.get(i).position(), log.expiredThrough()));
        if (log.at(position).filter(TableState::valid).isPresent()) {
          return OptionalLong.of(position);
        }
      }
    }
    return OptionalLong.empty();
  }

  /** Returns when the last event through a position was logged. */
  long timeAt(long position) {
    return within(0, position).stream().mapToLong(Event::time).max().orElse(0);
  }

  private long before(long after, long through, Predicate<Event> test) {
    return within(after, through).stream()
        .filter(test)
        .mapToLong(event -> Math.max(after, event.firstPosition() - 1))
        .min()
        .orElse(through);
  }

  private boolean whole(LogFile file) {
    return file.unchanged().isEmpty()
        && (file.deletes() == 0 || wholeRowVersions.contains(file.shapeVersion()));
  }

  private List<Event> within(long after, long through) {
    return after >= through
        ? List.of()
        : log.events().stream()
            .filter(event -> event.position() > after && event.firstPosition() <= through)
            .toList();
  }

  private static boolean replacesRows(Event event) {
    return event.gap().isPresent()
        || event.operation() instanceof SnapshotDone
        || event.operation() instanceof PartRemoved
        || (event.operation() instanceof Emptied emptied && !emptied.created());
  }
}
