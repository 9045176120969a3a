package io.icemirror.files.load;

import io.icemirror.files.format.BadData;
import io.icemirror.files.format.Cell;
import io.icemirror.files.format.Values;
import io.icemirror.files.model.Expression;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The scalar functions, with Snowflake's meanings. */
final class ScalarFunctions {
  private ScalarFunctions() {}

  static Cell apply(Expression.Scalar function, List<Cell> cells, Cell out) {
    Cell first = cells.get(0);
    if (function == Expression.Scalar.COALESCE) {
      return cells.stream().filter(cell -> !cell.isNull()).findFirst().orElse(first);
    } else if (function == Expression.Scalar.NULLIF) {
      return !cells.get(1).isNull() && first.text().equals(cells.get(1).text())
          ? out.set(null)
          : first;
    } else if (cells.stream().anyMatch(Cell::isNull)) {
      return out.set(null);
    }
    String text = first.text();
    return out.set(
        switch (function) {
          case LOWER -> text.toLowerCase(Locale.ROOT);
          case UPPER -> text.toUpperCase(Locale.ROOT);
          case TRIM -> text.strip();
          case REPLACE ->
              cells.get(1).text().isEmpty()
                  ? text
                  : text.replace(cells.get(1).text(), cells.size() > 2 ? cells.get(2).text() : "");
          case SPLIT_PART -> part(text, cells.get(1).text(), integer(cells.get(2)));
          case SUBSTR ->
              substring(
                  text,
                  integer(cells.get(1)),
                  cells.size() > 2 ? integer(cells.get(2)) : text.length());
          case PARSE_JSON -> Values.parseJson(text);
          default -> cells.stream().map(Cell::text).collect(Collectors.joining());
        });
  }

  private static String part(String text, String delimiter, int number) {
    String[] parts =
        delimiter.isEmpty() ? new String[] {text} : text.split(Pattern.quote(delimiter), -1);
    int index = number < 0 ? parts.length + number : Math.max(0, number - 1);
    return index >= 0 && index < parts.length ? parts[index] : "";
  }

  private static String substring(String text, int start, int length) {
    int[] points = text.codePoints().toArray();
    int from = start < 0 ? points.length + start : Math.max(0, start - 1);
    return from < 0 || from >= points.length || length < 0
        ? ""
        : new String(points, from, Math.min(length, points.length - from));
  }

  private static int integer(Cell cell) {
    try {
      return Integer.parseInt(cell.text());
    } catch (NumberFormatException e) {
      throw BadData.inRecord(BadData.quote(cell.text()) + " is not a whole number.");
    }
  }
}
