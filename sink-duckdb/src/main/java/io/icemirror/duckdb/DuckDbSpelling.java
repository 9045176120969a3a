package io.icemirror.duckdb;

import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.util.Set;

/**
 * DuckDB's expressions between its values and Postgres's text for them. None depends on the time
 * zone or the calendar of the session, since any client may evaluate them in a view.
 */
final class DuckDbSpelling {
  /** The kinds whose text an array never puts in quotes. */
  private static final Set<Kind> BARE =
      Set.of(
          Kind.BOOLEAN,
          Kind.SMALLINT,
          Kind.INT,
          Kind.LONG,
          Kind.FLOAT,
          Kind.DOUBLE,
          Kind.DECIMAL,
          Kind.TIME,
          Kind.UUID);

  private DuckDbSpelling() {}

  /** Returns a value's text. That of a float has the same value, but not always the same form. */
  static String of(String value, ValueType type) {
    if (type.list()) {
      String texts = "list_transform(%s, lambda e: %s)".formatted(value, of("e", type.element()));
      String elements =
          "list_transform(%s, lambda t: coalesce(%s, 'NULL'))"
              .formatted(texts, BARE.contains(type.kind()) ? "t" : quoted("t"));
      return "CASE WHEN %s IS NOT NULL THEN '{' || coalesce(array_to_string(%s, ','), '') || '}' END"
          .formatted(value, elements);
    }
    String text = "CAST(" + value + " AS VARCHAR)";
    return switch (type.kind()) {
      case SMALLINT, INT, LONG, TIME, STRING, UUID, JSON, JSONB -> text;
      case BOOLEAN -> "left(" + text + ", 1)";
      case FLOAT, DOUBLE ->
          "regexp_replace(replace(regexp_replace(%s, '-?nan', 'NaN'), 'inf', 'Infinity'), '\\.0$', '')"
              .formatted(text);
      case DECIMAL -> decimal(text, type);
      case DATE, TIMESTAMP -> eraLast(text);
      case TIMESTAMPTZ ->
          "CASE WHEN isinf(%s) THEN %s ELSE %s END"
              .formatted(
                  value,
                  text,
                  eraLast("CAST(make_timestamp(epoch_us(" + value + ")) AS VARCHAR) || '+00'"));
      case INTERVAL -> interval(text);
      case BINARY -> "('\\x' || lower(hex(" + value + ")))";
    };
  }

  /**
   * Returns the INTERVAL for Postgres's text. DuckDB reads neither a plus sign nor hours of ten
   * digits, so the tenth digit is added apart.
   */
  static String toInterval(String text) {
    return ("coalesce(TRY_CAST(replace(%1$s, '+', '') AS INTERVAL),"
            + " CAST(regexp_replace(replace(%1$s, '+', ''), '\\d(\\d{9}:)', '\\1') AS INTERVAL)"
            + " + to_hours(1000000000 * CAST(regexp_extract(%1$s, '(-?\\d)\\d{9}:', 1) AS BIGINT)))")
        .formatted(text);
  }

  /** Returns a date or timestamp in the form that DuckDB reads, which has the era after the day. */
  static String eraAfterDay(String text) {
    return text.replaceFirst("^(\\S+)(.*) BC$", "$1 (BC)$2");
  }

  private static String eraLast(String text) {
    return "regexp_replace(" + text + ", ' \\(BC\\)(.*)', '\\1 BC')";
  }

  /** DuckDB writes no zero before the point of a type that has no whole digits. */
  private static String decimal(String text, ValueType type) {
    if (type.scale() == 0) {
      return text;
    }
    String whole =
        type.scale() < type.precision()
            ? text
            : "regexp_replace(" + text + ", '^(-?)\\.', '\\10.')";
    return "rtrim(rtrim(" + whole + ", '0'), '.')";
  }

  /** Postgres puts -1 in the plural, and gives a sign to the part that follows a negative one. */
  private static String interval(String text) {
    String plural =
        "regexp_replace(replace(%s, 'month', 'mon'), '(-1 (?:year|mon|day))\\b', '\\1s', 'g')"
            .formatted(text);
    return "regexp_replace(" + plural + ", '(-\\d+ [a-z]+ )(\\d)', '\\1+\\2', 'g')";
  }

  private static String quoted(String text) {
    return ("CASE WHEN regexp_matches(%1$s, '^$|^[Nn][Uu][Ll][Ll]$|[\"\\\\{}, \\t-\\r]')"
            + " THEN '\"' || replace(replace(%1$s, '\\', '\\\\'), '\"', '\\\"') || '\"'"
            + " ELSE %1$s END")
        .formatted(text);
  }
}
