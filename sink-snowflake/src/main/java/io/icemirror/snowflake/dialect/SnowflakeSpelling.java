package io.icemirror.snowflake.dialect;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.util.Map;
import java.util.Set;

/**
 * Snowflake's expressions for Postgres's text of a value. Each names its format and works in UTC,
 * since the session of whoever reads a view may have any output format and time zone.
 */
final class SnowflakeSpelling {
  /** The kinds whose text an array may have to put in quotes. */
  private static final Set<Kind> QUOTABLE =
      Set.of(
          Kind.TIMESTAMP,
          Kind.TIMESTAMPTZ,
          Kind.INTERVAL,
          Kind.STRING,
          Kind.JSON,
          Kind.JSONB,
          Kind.BINARY);

  /** A literal that matches the whole of such a text. Its white space is the literal's own. */
  private static final String NEEDS_QUOTES = "'([Nn][Uu][Ll][Ll]|.*[\"\\\\\\\\{}, \\t-\\r].*)?'";

  /** The first and the last value of a kind, which stand for the infinities. */
  private record Ends(String low, String high) {}

  private static final Map<Kind, Ends> ENDS =
      Map.of(
          Kind.DATE,
          new Ends("0001-01-01", "9999-12-31"),
          Kind.TIMESTAMP,
          new Ends("0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"),
          Kind.TIMESTAMPTZ,
          new Ends("0001-01-01 00:00:00+00", "9999-12-31 23:59:59.999999+00"));

  private SnowflakeSpelling() {}

  /**
   * Returns the text of any value but a VARIANT. That of a float has only the digits that Snowflake
   * prints.
   */
  static String of(String value, ValueType type, Column.Widening widening) {
    if (type.list()) {
      String text = of("e", type.element(), widening);
      String element = QUOTABLE.contains(type.kind()) ? quoted(text) : text;
      return "('{' || ARRAY_TO_STRING(CAST(TRANSFORM(%s, e -> COALESCE(%s, 'NULL')) AS ARRAY), ',') || '}')"
          .formatted(value, element);
    }
    String plain = "TO_VARCHAR(" + value + ")";
    String text =
        switch (type.kind()) {
          case STRING, INTERVAL, JSON, JSONB -> value;
          case SMALLINT, INT, LONG, UUID -> plain;
          case BOOLEAN -> "SUBSTR(" + plain + ", 1, 1)";
          case FLOAT, DOUBLE -> "REPLACE(" + plain + ", 'inf', 'Infinity')";
          case DECIMAL -> "IFF(CONTAINS(%s, '.'), %s, %1$s)".formatted(plain, trimmed(plain));
          case DATE -> "TO_VARCHAR(" + value + ", 'YYYY-MM-DD')";
          case TIME -> trimmed("TO_VARCHAR(" + value + ", 'HH24:MI:SS.FF6')");
          case TIMESTAMP -> timestamp(value);
          case TIMESTAMPTZ ->
              "(%s || '+00')"
                  .formatted(
                      timestamp(
                          "TO_TIMESTAMP_NTZ(DATE_PART('EPOCH_MICROSECOND', " + value + "), 6)"));
          case BINARY -> "('\\\\x' || LOWER(HEX_ENCODE(" + value + ")))";
        };
    Ends ends = ENDS.get(type.kind());
    if (ends == null || !(widening.lowIsInfinite() || widening.highIsInfinite())) {
      return text;
    }
    return "CASE "
        + text
        + (widening.lowIsInfinite() ? " WHEN '" + ends.low() + "' THEN '-infinity'" : "")
        + (widening.highIsInfinite() ? " WHEN '" + ends.high() + "' THEN 'infinity'" : "")
        + " ELSE "
        + text
        + " END";
  }

  /** Returns a value's text, with the end of the kind's range in place of an infinity. */
  static String finite(String text, Kind kind) {
    Ends ends = ENDS.get(kind);
    if (ends == null || !text.endsWith("infinity")) {
      return text;
    }
    return text.startsWith("-") ? ends.low() : ends.high();
  }

  private static String timestamp(String value) {
    return trimmed("TO_VARCHAR(" + value + ", 'YYYY-MM-DD HH24:MI:SS.FF6')");
  }

  /** Drops the trailing zeros of a text that has a point, and then the point if it is last. */
  private static String trimmed(String text) {
    return "RTRIM(RTRIM(" + text + ", '0'), '.')";
  }

  private static String quoted(String text) {
    return ("IFF(REGEXP_LIKE(%1$s, %2$s, 's'),"
            + " '\"' || REPLACE(REPLACE(%1$s, '\\\\', '\\\\\\\\'), '\"', '\\\\\"') || '\"', %1$s)")
        .formatted(text, NEEDS_QUOTES);
  }
}
