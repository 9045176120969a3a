package io.icemirror.job.output;

import io.icemirror.core.storage.JsonWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Spells the values of a query's result, and of a command's report. */
public final class ValueText {
  private static final JsonWriter JSON = new JsonWriter(ValueText::text, value -> false);

  private ValueText() {}

  /** Returns a value as a table or a CSV file shows it. Lists and maps are JSON. */
  static String text(@Nullable Object value) {
    if (value instanceof List || value instanceof Map) {
      return JSON.text(value);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value == null ? "NULL" : value.toString();
  }

  public static void writeJson(Writer out, Object value) {
    JSON.write(out, value);
  }
}
