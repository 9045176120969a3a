package io.icemirror.sql.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives a query's result as it is read. */
public interface RowSink {
  /** A result column. {@code type} is the target's own name for it. */
  record Field(String name, String type) {}

  void begin(List<Field> fields);

  /**
   * Receives one row. A value is null, a Boolean, a Number (a Double or Float may be NaN or
   * infinite), a List of values, a Map from names to values, or else a String with the target's own
   * text for it.
   */
  void row(List<@Nullable Object> values);

  void end();
}
