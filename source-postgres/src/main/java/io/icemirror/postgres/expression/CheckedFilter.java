package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.expression.RowFilter.Operand;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A filter that Postgres has found to be in order, and the SQL that applies it. */
public final class CheckedFilter {
  /** Ends a transaction that has used a filter. */
  public static final String UNDO = "ROLLBACK;" + UndoneTransaction.FORGET;

  private final RowFilter filter;
  private final List<PrintedExpression> conditions;

  CheckedFilter(RowFilter filter, List<PrintedExpression> conditions) {
    this.filter = filter;
    this.conditions = conditions;
  }

  /**
   * Returns the statements that a transaction needs before it uses the {@link #condition}. They
   * leave it read-only. It must end by {@link #UNDO}, or with its connection.
   */
  public String preparation() {
    return Owner.QUIETLY + definitions() + "SET TRANSACTION READ ONLY;";
  }

  /**
   * Returns SQL that is true for the mirrored rows of the table, or of a partition, that has the
   * alias {@code t}. It has the names that the columns have now, so lock the table first.
   */
  public String condition(Connection connection) throws SQLException {
    Map<String, String> values = new HashMap<>();
    for (Operand column : filter.columns()) {
      String now =
          Queries.text(
                  connection,
                  "SELECT (pg_identify_object_as_address('pg_class'::regclass, ?::oid, ?)).object_names[3]",
                  filter.table(),
                  column.number())
              .orElse(column.name());
      values.put(column.name(), "t." + InstalledNames.identifier(now));
    }
    UnaryOperator<String> value = name -> Objects.requireNonNull(values.get(name));
    return call(value, name -> PrintedExpression.textOf(value.apply(name)));
  }

  /** Returns the names of the columns that it reads. */
  public List<String> inputs() {
    return conditions.stream()
        .flatMap(condition -> condition.inputs().stream())
        .map(PrintedExpression.Input::name)
        .distinct()
        .toList();
  }

  String definitions() {
    return IntStream.range(0, conditions.size())
        .mapToObj(i -> conditions.get(i).definition(function(i)))
        .collect(Collectors.joining());
  }

  /** Returns the SQL for its truth, given SQL for a column's value, and for that value's text. */
  String call(UnaryOperator<String> value, UnaryOperator<String> text) {
    List<String> calls = new ArrayList<>();
    for (PrintedExpression condition : conditions) {
      calls.add(
          condition.call(
              function(calls.size()),
              condition.inputs().stream()
                  .map(PrintedExpression.Input::name)
                  .map(condition.rights() == null ? value : text)
                  .toList()));
    }
    return calls.isEmpty() ? "true" : String.join(" AND ", calls);
  }

  private static String function(int index) {
    return "icemirror_filter_" + index;
  }
}
