package io.icemirror.sql.result;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes a result that icemirror computes itself, such as that of SHOW or DESCRIBE. */
public final class Listing {
  /** The form that a TIMESTAMPTZ has in the result of a query. */
  private static final DateTimeFormatter INSTANT =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.MICRO_OF_SECOND, 0, 6, true)
          .appendLiteral("+00")
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final List<RowSink.Field> fields = new ArrayList<>();
  private final List<List<@Nullable Object>> rows = new ArrayList<>();

  /** Takes columns as in "name, size BIGINT". A column without a {@link ResultType} is TEXT. */
  public Listing(String columns) {
    for (String column : columns.split(", ")) {
      String[] words = column.split(" ");
      fields.add(
          new RowSink.Field(
              words[0], words.length == 1 ? ResultType.TEXT : ResultType.valueOf(words[1])));
    }
  }

  /** Adds a row. A TEXT column takes any object, and a TIMESTAMPTZ column an {@link Instant}. */
  public Listing add(@Nullable Object... values) {
    if (values.length != fields.size()) {
      throw new IllegalArgumentException(values.length + " values for the columns " + fields);
    }
    List<@Nullable Object> row = new ArrayList<>();
    for (Object value : values) {
      row.add(value == null ? null : converted(value, fields.get(row.size()).type()));
    }
    rows.add(row);
    return this;
  }

  public void writeTo(RowSink sink) {
    sink.begin(fields);
    rows.forEach(sink::row);
    sink.end();
  }

  private static Object converted(Object value, ResultType type) {
    if (type == ResultType.TIMESTAMPTZ) {
      return INSTANT.format((Instant) value);
    }
    return type == ResultType.TEXT ? value.toString() : value;
  }
}
