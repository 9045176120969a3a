package io.icemirror.core.plan;

import io.icemirror.core.model.Operation.Changed;
import io.icemirror.core.model.Operation.Defined;
import io.icemirror.core.model.Operation.SnapshotWanted;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TableState;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Says at which positions after the applied one the log can give one table's rows, and how. */
final class TableTimeline {
  /**
   * The table from one boundary to the next.
   *
   * @param known whether the log, with the target's rows, gives the table's rows
   * @param needed whether no apply may stop here without those rows
   */
  record Availability(@Nullable TableState state, boolean known, boolean needed) {}

  private final TableLog table;
  private final @Nullable AppliedTable shown;
  private final long applied;
  private final TreeSet<Long> boundaries = new TreeSet<>();
  private final Map<Long, Availability> availabilities = new HashMap<>();

  TableTimeline(TableLog table, @Nullable AppliedTable shown, long applied) {
    this.table = table;
    this.shown = shown;
    this.applied = applied;
    boundaries.add(applied);
    for (Event event : table.events()) {
      if (event.position() > applied && isBoundary(event)) {
        boundaries.add(Math.max(applied, event.firstPosition()));
      }
    }
  }

  /** Returns whether the event does more than change rows one by one, or ask for a spare copy. */
  static boolean isBoundary(Event event) {
    return matters(event) && !(event.operation() instanceof Changed);
  }

  static boolean matters(Event event) {
    return !(event.operation() instanceof SnapshotWanted wanted) || wanted.invalid();
  }

  /** Returns whether the target's table lacks something that was logged through a position. */
  static boolean isBehind(TableLog table, AppliedTable shown, long position) {
    if (table.expiredThrough() > shown.position()) {
      return true;
    }
    for (Event event : table.events()) {
      if (event.position() > shown.position()
          && Math.max(event.firstPosition(), shown.position() + 1) <= position
          && matters(event)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the position at which the stream saw the table's birth; 0 if it did not. */
  static long birth(TableLog table) {
    return table.events().stream()
        .filter(event -> event.operation() instanceof Defined defined && creates(defined))
        .mapToLong(Event::position)
        .findFirst()
        .orElse(0);
  }

  static boolean creates(Defined defined) {
    return defined.changes().stream()
        .anyMatch(change -> change.kind() == SchemaChange.Kind.TABLE_CREATED);
  }

  /** Returns whether the table was added, or taken back, in a range of positions. */
  static boolean isAdded(TableLog table, long after, long through) {
    return table.events().stream()
        .anyMatch(
            event ->
                event.position() > after
                    && event.position() <= through
                    && event.operation() instanceof Defined defined
                    && defined.starts()
                    && !creates(defined));
  }

  static Optional<Delta> delta(TableLog table, @Nullable AppliedTable shown, long position) {
    return Optional.ofNullable(shown)
        .flatMap(from -> History.between(table, from.position(), position))
        .or(() -> History.at(table, position));
  }

  static TableStep renamed(TableStep step, TableName name) {
    return new TableStep(step.before(), renamed(step.after(), name), step.delta());
  }

  /** The version stays, since it says which fields the table's rows have. */
  private static AppliedTable renamed(AppliedTable table, TableName name) {
    TableShape shape = table.shape();
    return new AppliedTable(
        table.id(),
        new TableShape(
            shape.version(),
            shape.source(),
            name,
            shape.columns(),
            shape.retired(),
            shape.key(),
            shape.keySince(),
            shape.wholeRows(),
            shape.lastFieldId(),
            shape.notes(),
            shape.comments()),
        table.position());
  }

  TableLog table() {
    return table;
  }

  @Nullable AppliedTable shown() {
    return shown;
  }

  /** Returns the positions at which the {@link Availability} may change. */
  Set<Long> boundaries() {
    return boundaries;
  }

  Availability at(long position) {
    return availabilities.computeIfAbsent(
        Objects.requireNonNull(boundaries.floor(position)),
        boundary -> {
          TableState state = table.at(boundary).orElse(null);
          boolean valid = state != null && state.valid();
          boolean known = valid && delta(table, shown, boundary).isPresent();
          return new Availability(state, known, !known && isNeeded(boundary, valid));
        });
  }

  /**
   * A table that was refused or removed is already stale in the target, so nothing is lost while
   * its copy runs. The transaction that made a new table may have moved rows into it.
   */
  private boolean isNeeded(long position, boolean valid) {
    if (shown != null) {
      return !isAdded(table, shown.position(), position);
    }
    return !valid && birth(table) > applied && !isAdded(table, applied, position);
  }

  /** Returns what an apply that stops at the position does to the table, if anything. */
  Optional<TableStep> stepTo(long position) {
    Availability availability = at(position);
    TableShape shape = Objects.requireNonNull(availability.state()).shape();
    if (shown != null
        && shown.shape().version() == shape.version()
        && shown.name().equals(shape.target())
        && !isBehind(table, shown, position)) {
      return Optional.empty();
    }
    if (availability.known()) {
      return Optional.of(
          new TableStep(
              shown,
              new AppliedTable(table.id(), shape, position),
              delta(table, shown, position).orElseThrow()));
    }
    // A table that stays behind still follows its name, which another table may need.
    return shown == null || shown.name().equals(shape.target())
        ? Optional.empty()
        : Optional.of(new TableStep(shown, renamed(shown, shape.target()), Delta.NONE));
  }
}
