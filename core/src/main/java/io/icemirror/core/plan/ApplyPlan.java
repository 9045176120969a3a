package io.icemirror.core.plan;

import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One transaction of the target. Steps may swap names, and take those of removed tables.
 *
 * @param position the target's position afterwards
 * @param appends the steps of {@link TableKind#APPENDED} tables, which are the user's: they get
 *     rows and a record, but no DDL and no views
 */
public record ApplyPlan(
    long position, List<TableStep> steps, List<TableStep> appends, List<Removal> removals) {
  /**
   * A table that leaves the target's state, with its views.
   *
   * @param keepAs the name under which its rows stay; null if it is dropped
   */
  public record Removal(AppliedTable table, @Nullable TableName keepAs) {}

  public ApplyPlan {
    steps = List.copyOf(steps);
    appends = List.copyOf(appends);
    removals = List.copyOf(removals);
  }

  /** Returns a plan that leaves the tables as they are, at their position. */
  public static ApplyPlan none(long position) {
    return new ApplyPlan(position, List.of(), List.of(), List.of());
  }

  /** Returns the steps of mirrored tables, and then those of the tables that are only added to. */
  public List<TableStep> allSteps() {
    return Stream.concat(steps.stream(), appends.stream()).toList();
  }

  public boolean isEmpty() {
    return steps.isEmpty() && appends.isEmpty() && removals.isEmpty();
  }
}
