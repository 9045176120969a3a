package io.icemirror.files.admin;

import io.icemirror.sql.session.RowSink;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a result of text, numbers and booleans. */
final class Listing {
  private Listing() {}

  /** A column whose name ends in '#' holds numbers. */
  static void write(RowSink sink, String columns, Stream<List<@Nullable Object>> rows) {
    sink.begin(
        Arrays.stream(columns.split(" "))
            .map(
                name ->
                    new RowSink.Field(
                        name.replace("#", ""), name.endsWith("#") ? "BIGINT" : "VARCHAR"))
            .toList());
    rows.forEach(sink::row);
    sink.end();
  }

  static List<@Nullable Object> row(@Nullable Object... values) {
    return Arrays.asList(values);
  }

  static String time(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }
}
