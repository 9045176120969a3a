package io.icemirror.targetsql.verify;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import io.icemirror.targetsql.rows.Digests;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the hash of a row, which is the same number in every engine. */
final class RowHash {
  /** Postgres gives a function at most a hundred arguments. */
  private static final int CHUNK = 45;

  private static final int HEX_DIGITS = 15;
  private static final List<String> INTERVAL_FIELDS =
      List.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "MICROSECONDS");

  private final Digests digests;
  private final Predicate<ValueType> comparable;
  private final Predicate<Column> hashed;
  private final boolean signedZeros;

  /**
   * Values of types that are not {@code comparable} count only as null or not. Those of {@code
   * hashed} columns go in last, so that {@link #finish} can put them in instead of an engine.
   */
  RowHash(
      Digests digests,
      Predicate<ValueType> comparable,
      Predicate<Column> hashed,
      boolean signedZeros) {
    this.digests = digests;
    this.comparable = comparable;
    this.hashed = hashed;
    this.signedZeros = signedZeros;
  }

  /** Returns a number of sixty bits. */
  String of(List<Column> columns, Function<Column, ComparedValue> cell) {
    String digest = ofClear(columns, cell);
    String hashes =
        columns.stream()
            .filter(hashed)
            .map(column -> " || COALESCE('|' || %s, '~')".formatted(cell.apply(column).value()))
            .collect(Collectors.joining());
    return digests.number(
        "SUBSTR(%s, 1, %s)"
            .formatted(hashes.isEmpty() ? digest : digests.md5(digest + hashes), HEX_DIGITS));
  }

  /** Returns the number that {@link #of} gives, from the result of {@link #ofClear}. */
  static long finish(String digest, List<@Nullable String> hashes) {
    if (hashes.isEmpty()) {
      return Long.parseLong(digest, 0, HEX_DIGITS, 16);
    }
    StringBuilder text = new StringBuilder(digest);
    hashes.forEach(hash -> text.append(hash == null ? "~" : "|" + hash));
    try {
      byte[] md5 =
          MessageDigest.getInstance("MD5").digest(text.toString().getBytes(StandardCharsets.UTF_8));
      return Long.parseLong(HexFormat.of().formatHex(md5), 0, HEX_DIGITS, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the hex digest of the columns that are not hashed. */
  String ofClear(List<Column> columns, Function<Column, ComparedValue> cell) {
    List<String> texts =
        columns.stream()
            .filter(hashed.negate())
            .map(column -> text(cell.apply(column), column.type()))
            .toList();
    if (texts.isEmpty()) {
      return "MD5('')";
    }
    do {
      List<String> hashes = new ArrayList<>();
      for (int from = 0; from < texts.size(); from += CHUNK) {
        List<String> chunk = texts.subList(from, Math.min(texts.size(), from + CHUNK));
        hashes.add("MD5(CONCAT(" + String.join(", '|', ", chunk) + ", ''))");
      }
      texts = hashes;
    } while (texts.size() > 1);
    return texts.get(0);
  }

  private String text(ComparedValue cell, ValueType type) {
    String text = text(cell.value(), type);
    return cell.unheld() == null
        ? text
        : "CASE WHEN %s THEN '!' ELSE %s END".formatted(cell.unheld(), text);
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
          "CASE WHEN %s < 0 THEN '-' ELSE '+' END || LTRIM(%s, '-0')"
              .formatted(value, asText(value));
      case FLOAT, DOUBLE -> floating("CAST(" + value + " AS DOUBLE PRECISION)");
      case DATE -> digests.unlessInfinite(value, asText(value + " - CAST('1970-01-01' AS DATE)"));
      case TIME -> asText(digests.micros(value, type.kind()));
      case TIMESTAMP, TIMESTAMPTZ ->
          digests.unlessInfinite(value, asText(digests.micros(value, type.kind())));
      case INTERVAL -> interval(value);
      case STRING, JSON, JSONB -> digests.md5(asText(value));
      case BINARY -> "MD5(" + value + ")";
    };
  }

  /**
   * Takes an interval apart, since engines call a month equal to thirty days. Postgres's infinite
   * intervals have no months.
   */
  private static String interval(String value) {
    String fields =
        INTERVAL_FIELDS.stream()
            .map(field -> asText("EXTRACT(" + field + " FROM " + value + ")"))
            .collect(Collectors.joining(" || ':' || "));
    return "COALESCE(" + fields + ", " + asText(value) + ")";
  }

  /**
   * Engines print floats differently, and Snowflake cannot show their bits. So this takes one apart
   * by arithmetic that is exact: the logarithm only has to be near, as a comparison settles it.
   */
  private String floating(String x) {
    String two = "CAST(2 AS DOUBLE PRECISION)";
    String near = "GREATEST(-1021, LEAST(1023, ROUND(LN(ABS(%s)) / LN(%s))))".formatted(x, two);
    String exponent =
        "(%s - CASE WHEN ABS(%s) < POWER(%s, %1$s) THEN 1 ELSE 0 END)".formatted(near, x, two);
    String fraction = "%s / POWER(%s, %s) * 4503599627370496".formatted(x, two, exponent);
    StringBuilder cases = new StringBuilder("CASE WHEN " + x + " IS NULL THEN NULL");
    for (String special : List.of("NaN", "inf", "-inf")) {
      cases.append(" WHEN %s = CAST('%s' AS DOUBLE PRECISION) THEN '%2$s'".formatted(x, special));
    }
    String zero = signedZeros ? "CASE WHEN ATAN2(" + x + ", -1) < 0 THEN '-0' ELSE '0' END" : "'0'";
    return cases
        + " WHEN %s = 0 THEN %s".formatted(x, zero)
        + " ELSE %s || 'p' || %s END".formatted(asWhole(fraction), asWhole(exponent));
  }

  private static String asWhole(String value) {
    return asText("CAST(" + value + " AS BIGINT)");
  }

  private static String asText(String value) {
    return "CAST(" + value + " AS VARCHAR)";
  }
}
