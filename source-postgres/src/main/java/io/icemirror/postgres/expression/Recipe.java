package io.icemirror.postgres.expression;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What Postgres must evaluate for each row of one leaf in the stream.
 *
 * @param outputs the generated columns that are mirrored
 * @param filtered the generated columns that the filter may read
 */
public record Recipe(long leaf, List<Formula> outputs, RowFilter filter, List<Formula> filtered) {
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
