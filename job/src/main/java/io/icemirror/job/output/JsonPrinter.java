package io.icemirror.job.output;

import io.icemirror.sql.result.RowSink;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints one JSON object a line. */
final class JsonPrinter implements RowSink {
  private final PrintWriter out;
  private List<String> keys = List.of();

  JsonPrinter(PrintWriter out) {
    this.out = out;
  }

  /**
   * A reader of JSON would keep only one of two columns that share a name, so these get a suffix.
   */
  @Override
  public void begin(List<Field> fields) {
    List<String> names = fields.stream().map(Field::name).toList();
    Set<String> distinct = new LinkedHashSet<>();
    for (String name : names) {
      String key = name;
      for (int n = 1; distinct.contains(key) || (n > 1 && names.contains(key)); n++) {
        key = name + "_" + n;
      }
      distinct.add(key);
    }
    keys = List.copyOf(distinct);
  }

  @Override
  public void row(List<@Nullable Object> values) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      row.put(keys.get(i), values.get(i));
    }
    ValueText.writeJson(out, row);
    out.println();
  }

  @Override
  public void end() {
    out.flush();
  }
}
