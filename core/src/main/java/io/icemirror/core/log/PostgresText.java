package io.icemirror.core.log;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The text that the log holds for a value once its column has been widened to text. That is
 * Postgres's own, but for numbers, which have no trailing zeros.
 */
final class PostgresText {
  static final long MICROS_A_DAY = Duration.ofDays(1).toNanos() / 1000;

  /** The range of a target that has no infinities. */
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();

  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private static final Pattern NEEDS_QUOTES =
      Pattern.compile("\\A(?i:null)?\\z|[\"\\\\{}, \\t-\\r]");

  private PostgresText() {}

  /**
   * Returns what spells the type's values, in the form that {@link DeltaRow} describes. Floats have
   * none: Postgres prints the shortest digits that give the same value, and Java 17 does not.
   */
  static Optional<Function<Object, String>> speller(ValueType type, Column.Widening ends) {
    if (type.list()) {
      return speller(type.element(), ends).map(element -> list -> array((List<?>) list, element));
    }
    Function<Object, String> speller =
        switch (type.kind()) {
          case FLOAT, DOUBLE -> null;
          case BOOLEAN -> value -> (Boolean) value ? "t" : "f";
          case SMALLINT, INT, LONG, STRING, UUID, JSON, JSONB, INTERVAL -> Object::toString;
          case DECIMAL -> value -> ((BigDecimal) value).stripTrailingZeros().toPlainString();
          case BINARY -> value -> "\\x" + HexFormat.of().formatHex((byte[]) value);
          case TIME -> value -> time((Long) value);
          case DATE -> value -> date((Integer) value, ends);
          case TIMESTAMP -> value -> timestamp((Long) value, "", ends);
          case TIMESTAMPTZ -> value -> timestamp((Long) value, "+00", ends);
        };
    return Optional.ofNullable(speller);
  }

  private static String array(List<?> elements, Function<Object, String> speller) {
    StringJoiner array = new StringJoiner(",", "{", "}");
    for (Object element : elements) {
      array.add(element == null ? "NULL" : quoted(speller.apply(element)));
    }
    return array.toString();
  }

  private static String quoted(String text) {
    return NEEDS_QUOTES.matcher(text).find()
        ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : text;
  }

  private static String date(int day, Column.Widening ends) {
    if (day == -Integer.MAX_VALUE || (ends.lowIsInfinite() && day == FIRST_DAY)) {
      return "-infinity";
    } else if (day == Integer.MAX_VALUE || (ends.highIsInfinite() && day == LAST_DAY)) {
      return "infinity";
    }
    return withEra(day, "");
  }

  private static String timestamp(long micros, String zone, Column.Widening ends) {
    if (micros == -Long.MAX_VALUE || (ends.lowIsInfinite() && micros == FIRST_DAY * MICROS_A_DAY)) {
      return "-infinity";
    } else if (micros == Long.MAX_VALUE
        || (ends.highIsInfinite() && micros == (LAST_DAY + 1) * MICROS_A_DAY - 1)) {
      return "infinity";
    }
    return withEra(
        Math.floorDiv(micros, MICROS_A_DAY),
        " " + time(Math.floorMod(micros, MICROS_A_DAY)) + zone);
  }

  /** Spells a day, then the time, and then the era if it is not ours. */
  private static String withEra(long day, String time) {
    LocalDate date = LocalDate.ofEpochDay(day);
    boolean bc = date.getYear() < 1;
    String year = Integer.toString(bc ? 1 - date.getYear() : date.getYear());
    String iso = date.toString();
    return "0".repeat(Math.max(0, 4 - year.length()))
        + year
        + iso.substring(iso.length() - "-MM-DD".length())
        + time
        + (bc ? " BC" : "");
  }

  private static String time(long micros) {
    return micros == MICROS_A_DAY
        ? "24:00:00"
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(micros * 1000));
  }
}
