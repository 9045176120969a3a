package io.icemirror.postgres.expression;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Postgres must evaluate for each row of one leaf in the stream.
 *
 * @param outputs the generated columns that are mirrored
 * @param filtered the generated columns that the filter may read
 */
public record EvaluationPlan(
    long leaf, List<Formula> outputs, RowFilter filter, List<Formula> filtered) {
  /** Returns the plan for some generated columns; null if there is nothing to evaluate. */
  public static @Nullable EvaluationPlan of(
      long leaf, List<Formula> formulas, Predicate<String> mirrored, RowFilter filter) {
    List<Formula> outputs = formulas.stream().filter(each -> mirrored.test(each.column())).toList();
    List<String> operands = filter.columns().stream().map(RowFilter.Operand::name).toList();
    return outputs.isEmpty() && !filter.hidesRows()
        ? null
        : new EvaluationPlan(
            leaf,
            outputs,
            filter,
            formulas.stream().filter(each -> operands.contains(each.column())).toList());
  }

  /** Returns the names of all columns whose values it may need, hidden ones included. */
  public Set<String> mayRead() {
    return Stream.concat(
            filter.columns().stream().map(RowFilter.Operand::name),
            formulas().stream().flatMap(formula -> formula.generation().inputs().stream()))
        .collect(Collectors.toSet());
  }

  List<Formula> formulas() {
    return Stream.concat(outputs.stream(), filtered.stream()).distinct().toList();
  }
}
