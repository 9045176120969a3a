package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.InstalledNames;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An expression as Postgres prints it, and the SQL that evaluates it.
 *
 * @param type the type of its result, with the modifier; null for a condition
 * @param rights null if it can run nobody's code
 * @param settings what gives it other settings than ours; see {@link WriterSettings#adoption}
 */
record PrintedExpression(
    String text,
    List<Input> inputs,
    @Nullable String type,
    @Nullable Rights rights,
    @Nullable String settings) {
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
    List<String> row = new ArrayList<>();
    for (Input input : inputs) {
      row.add(
          "(%s)::%s AS %s"
              .formatted(
                  arguments.get(row.size()),
                  input.type(),
                  InstalledNames.identifier(input.name())));
    }
    if (type == null) {
      return "SELECT (%s) IS TRUE FROM (SELECT %s) inputs".formatted(text, String.join(", ", row));
    }
    // OFFSET keeps the result from being computed twice, and the steps in their order: the inputs
    // are read and the result is printed under our settings, and only the expression has others.
    if (settings != null) {
      row.add(settings + " AS \"icemirror settings\" OFFSET 0");
    }
    String result =
        "SELECT (%s)::%s AS value FROM (SELECT %s) inputs OFFSET 0"
            .formatted(text, type, String.join(", ", row));
    if (settings != null) {
      result =
          "SELECT value, %s FROM (%s) computed OFFSET 0".formatted(WriterSettings.RESTORE, result);
    }
    return "SELECT %s FROM (%s) result".formatted(textOf("value"), result);
  }
}
