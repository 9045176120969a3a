package io.icemirror.job.output;

import io.icemirror.sql.result.RowSink;
import java.io.PrintWriter;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints CSV as Postgres's COPY reads it: NULL is an empty field, and empty text is quoted. */
final class CsvPrinter implements RowSink {
  private final PrintWriter out;

  CsvPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void begin(List<Field> fields) {
    out.println(fields.stream().map(field -> quote(field.name())).collect(Collectors.joining(",")));
  }

  @Override
  public void row(List<@Nullable Object> values) {
    StringJoiner line = new StringJoiner(",");
    for (Object value : values) {
      line.add(value == null ? "" : quote(ValueText.text(value)));
    }
    out.println(line);
  }

  @Override
  public void end() {
    out.flush();
  }

  private static String quote(String text) {
    boolean needed = text.isEmpty() || text.chars().anyMatch(c -> ",\"\r\n".indexOf(c) >= 0);
    return needed ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }
}
