package io.icemirror.core.verify;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.sql.Digests;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;

/** Builds the hash of a row, which is the same number in every engine. */
final class RowHash {
  /** Postgres gives a function at most a hundred arguments. */
  private static final int CHUNK = 45;

  private final Digests digests;
  private final Predicate<ValueType> comparable;

  /** Values of types that are not {@code comparable} count only as null or not. */
  RowHash(Digests digests, Predicate<ValueType> comparable) {
    this.digests = digests;
    this.comparable = comparable;
  }

  /** Returns a number of sixty bits. */
  String of(List<Column> columns, Function<Column, String> value) {
    List<String> texts =
        columns.stream().map(column -> text(value.apply(column), column.type())).toList();
    do {
      List<String> hashes = new ArrayList<>();
      for (int from = 0; from < texts.size(); from += CHUNK) {
        List<String> chunk = texts.subList(from, Math.min(texts.size(), from + CHUNK));
        hashes.add("MD5(CONCAT(" + String.join(", '|', ", chunk) + ", ''))");
      }
      texts = hashes;
    } while (texts.size() > 1);
    return digests.number("SUBSTR(" + texts.get(0) + ", 1, 15)");
  }

  /** Returns an ASCII text without separators, never null, that only the same value has. */
  private String text(String value, ValueType type) {
    if (!comparable.test(type)) {
      return "CASE WHEN " + value + " IS NULL THEN '~' ELSE 'x' END";
    }
    String text =
        type.list()
            ? "MD5(" + digests.joined(value, type.element(), e -> text(e, type.element())) + ")"
            : scalar(value, type);
    return "COALESCE(" + text + ", '~')";
  }

  private String scalar(String value, ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "CASE WHEN %s THEN 't' WHEN NOT %1$s THEN 'f' END".formatted(value);
      case SMALLINT, INT, LONG, UUID -> asText(value);
      case DECIMAL ->
          "CASE WHEN %s < 0 THEN '-' ELSE '+' END || LTRIM(REPLACE(%s, '.', ''), '-0')"
              .formatted(value, asText(value));
      case FLOAT, DOUBLE -> floating("CAST(" + value + " AS DOUBLE PRECISION)");
      case DATE -> asText(value + " - CAST('1970-01-01' AS DATE)");
      case TIME, TIMESTAMP, TIMESTAMPTZ -> asText(digests.micros(value, type.kind()));
      case STRING, INTERVAL, JSON, JSONB -> digests.md5(asText(value));
      case BINARY -> "MD5(" + value + ")";
    };
  }

  /**
   * Engines print floats differently, and Snowflake cannot show their bits. So this takes one apart
   * by arithmetic that is exact: the logarithm only has to be near, as a comparison settles it.
   */
  private static String floating(String x) {
    String two = "CAST(2 AS DOUBLE PRECISION)";
    String near = "GREATEST(-1021, LEAST(1023, ROUND(LN(ABS(%s)) / LN(%s))))".formatted(x, two);
    String exponent =
        "(%s - CASE WHEN ABS(%s) < POWER(%s, %1$s) THEN 1 ELSE 0 END)".formatted(near, x, two);
    String fraction = "%s / POWER(%s, %s) * 4503599627370496".formatted(x, two, exponent);
    StringBuilder cases = new StringBuilder("CASE WHEN " + x + " IS NULL THEN NULL");
    for (String special : List.of("NaN", "inf", "-inf")) {
      cases.append(" WHEN %s = CAST('%s' AS DOUBLE PRECISION) THEN '%2$s'".formatted(x, special));
    }
    return cases
        + " WHEN %s = 0 THEN CASE WHEN ATAN2(%1$s, -1) < 0 THEN '-0' ELSE '0' END".formatted(x)
        + " ELSE %s || 'p' || %s END".formatted(asWhole(fraction), asWhole(exponent));
  }

  private static String asWhole(String value) {
    return asText("CAST(" + value + " AS BIGINT)");
  }

  private static String asText(String value) {
    return "CAST(" + value + " AS VARCHAR)";
  }
}
