package io.icemirror.sql.result;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Receives a statement's result as it is read. */
public interface RowSink {
  /** Drops the result. A target that is given this sink need not convert any value. */
  RowSink DISCARD = each(values -> {});

  /**
   * A result column.
   *
   * @param type that of the innermost elements, if the values are lists
   * @param dimensions how deeply the lists are nested; 0 if the values are not lists
   * @param typeName the target's own name for the whole type
   */
  record Field(String name, ResultType type, int dimensions, String typeName) {
    public Field(String name, ResultType type) {
      this(name, type, 0, type.name());
    }
  }

  /** Returns a sink for a caller that needs only the rows. */
  static RowSink each(Consumer<List<@Nullable Object>> rows) {
    return new RowSink() {
      @Override
      public void begin(List<Field> fields) {}

      @Override
      public void row(List<@Nullable Object> values) {
        rows.accept(values);
      }

      @Override
      public void end() {}
    };
  }

  void begin(List<Field> fields);

  /**
   * Receives one row. A value is null, a Boolean, a Number (a Double or Float may be NaN or
   * infinite), a List of values, a Map from names to values, or else a String with the target's own
   * text for it.
   */
  void row(List<@Nullable Object> values);

  void end();

  /** Receives, in place of rows, how many an INSERT, UPDATE, DELETE or MERGE has changed. */
  default void changed(long rows) {}
}
