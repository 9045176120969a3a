package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.InstalledNames;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An expression as Postgres prints it, and the SQL that evaluates it.
 *
 * @param type the type of its result, with the modifier; null for a condition
 * @param rights null if it can run nobody's code
 */
record PrintedExpression(
    String text, List<Input> inputs, @Nullable String type, @Nullable Rights rights) {
  /**
   * A column that an expression reads.
   *
   * @param name as the expression's text has it
   * @param type in SQL, with the column's collation
   */
  record Input(String name, String type) {}

  /** Returns the statement that must precede {@link #call} in its transaction, if any. */
  String definition(String function) {
    if (rights == null) {
      return "";
    }
    List<String> arguments =
        IntStream.rangeClosed(1, inputs.size()).mapToObj(place -> "$1[" + place + "]").toList();
    return rights.define(function, type == null ? "boolean" : "text", query(arguments));
  }

  /**
   * Returns SQL for a condition's truth, which is never null, or else for the text of the result.
   *
   * @param arguments SQL for each input: its text or, if it needs no {@link #rights}, also its
   *     value
   */
  String call(String function, List<String> arguments) {
    return rights == null
        ? "(" + query(arguments) + ")"
        : "pg_temp.%s(ARRAY[%s]::text[])".formatted(function, String.join(", ", arguments));
  }

  /** Returns SQL for what a value's output function prints. A cast to text can differ from that. */
  static String textOf(String value) {
    return "CASE WHEN pg_catalog.num_nulls(%1$s) = 0 THEN pg_catalog.concat(%1$s) END"
        .formatted(value);
  }

  private String query(List<String> arguments) {
    String row =
        IntStream.range(0, inputs.size())
            .mapToObj(
                i ->
                    "(%s)::%s AS %s"
                        .formatted(
                            arguments.get(i),
                            inputs.get(i).type(),
                            InstalledNames.identifier(inputs.get(i).name())))
            .collect(Collectors.joining(", ", "(SELECT ", ") inputs"));
    // OFFSET keeps the result from being computed twice.
    return type == null
        ? "SELECT (%s) IS TRUE FROM %s".formatted(text, row)
        : "SELECT %s FROM (SELECT (%s)::%s AS value FROM %s OFFSET 0) result"
            .formatted(textOf("value"), text, type, row);
  }
}
