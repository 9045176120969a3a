package io.icemirror.core.plan;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The stretches of the log in which it does not give a table's rows, and which of them leave a
 * target no position to stop at. It is the {@link ApplyPlanner}'s rule for a target that has kept
 * up.
 */
public final class Gaps {
  private static final long OPEN = Long.MAX_VALUE;

  /**
   * One stretch of one table.
   *
   * @param until the first position after it
   * @param holds whether the other tables wait for its end
   * @param first whether the log has not given the table's rows since the table started
   */
  public record Gap(int table, long from, long until, boolean holds, boolean first) {}

  private final Map<Integer, Gap> open = new HashMap<>();
  private final List<Gap> holding = new ArrayList<>();
  private final long heldFrom;

  public Gaps(LogState log) {
    List<TableLog> tables = log.tablesOf(TableKind.MIRRORED);
    Set<TableName> vacated =
        tables.stream()
            .map(TableLog::current)
            .filter(table -> table.life() == TableState.Life.DROPPED)
            .map(table -> table.shape().source())
            .collect(Collectors.toSet());
    tables.forEach(table -> scan(table, vacated.contains(table.current().shape().source())));
    holding.sort(Comparator.comparingLong(Gap::until).reversed());
    long from = log.position() + 1;
    for (Gap gap : holding) {
      from = gap.until() >= from ? Math.min(from, gap.from()) : from;
    }
    heldFrom = from;
  }

  /** Returns the table's gap that reaches the end of the log. */
  public Optional<Gap> openFor(int table) {
    return Optional.ofNullable(open.get(table));
  }

  /** Returns the position after the last one at which a target can stop. */
  public long heldFrom() {
    return heldFrom;
  }

  /** Returns the position from which the target would be held even without this table. */
  public long heldByOthersFrom(int table) {
    return open.values().stream()
        .filter(gap -> gap.holds() && gap.table() != table)
        .mapToLong(Gap::from)
        .min()
        .orElse(OPEN);
  }

  private void scan(TableLog table, boolean replaces) {
    Set<Long> valid = new HashSet<>();
    Set<Long> invalid = new HashSet<>();
    boolean mirrored = true;
    boolean born = false;
    boolean first = true;
    Gap gap = null;
    List<Event> events = table.events();
    for (int i = 0; i < events.size(); i++) {
      Operation operation = events.get(i).operation();
      if (operation instanceof Operation.Defined defined && defined.starts()) {
        mirrored = true;
        born = TableTimeline.creates(defined);
        first = true;
      } else if (operation instanceof Operation.Ended) {
        mirrored = false;
      } else {
        track(operation, valid, invalid);
      }
      long position = events.get(i).position();
      if (i + 1 < events.size() && events.get(i + 1).position() == position) {
        continue;
      }
      if (mirrored && !invalid.isEmpty()) {
        boolean holds = !first || born || replaces;
        gap = gap == null ? new Gap(table.id(), position, OPEN, holds, first) : gap;
        continue;
      }
      if (gap != null && gap.holds()) {
        holding.add(new Gap(table.id(), gap.from(), position, true, gap.first()));
      }
      gap = null;
      first = false;
    }
    if (gap != null) {
      open.put(table.id(), gap);
      if (gap.holds()) {
        holding.add(gap);
      }
    }
  }

  private static void track(Operation operation, Set<Long> valid, Set<Long> invalid) {
    if (operation instanceof Operation.SnapshotWanted wanted) {
      if (wanted.invalid() || !valid.contains(wanted.part())) {
        valid.remove(wanted.part());
        invalid.add(wanted.part());
      }
    } else if (operation instanceof Operation.SnapshotDone done) {
      valid.add(done.part());
      invalid.remove(done.part());
    } else if (operation instanceof Operation.Emptied emptied) {
      valid.add(emptied.part());
      invalid.remove(emptied.part());
    } else if (operation instanceof Operation.PartRemoved removed) {
      valid.remove(removed.part());
      invalid.remove(removed.part());
    }
  }
}
