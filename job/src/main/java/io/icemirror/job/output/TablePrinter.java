package io.icemirror.job.output;

import io.icemirror.sql.result.RowSink;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints a result for people, with a count of its rows. */
final class TablePrinter implements RowSink {
  private final PrintWriter out;
  private TextTable table;
  private long rows;

  TablePrinter(PrintWriter out) {
    this.out = out;
    this.table = new TextTable(out, List.of());
  }

  @Override
  public void begin(List<Field> fields) {
    table = new TextTable(out, fields.stream().map(Field::name).toList());
    rows = 0;
  }

  @Override
  public void row(List<@Nullable Object> values) {
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i) instanceof Number) {
        table.alignRight(i);
      }
    }
    table.add(values.stream().map(ValueText::text).toList());
    rows++;
  }

  @Override
  public void end() {
    table.flush();
    out.println(rows == 1 ? "(1 row)" : "(" + rows + " rows)");
    out.flush();
  }
}
