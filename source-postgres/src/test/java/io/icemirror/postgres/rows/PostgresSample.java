package io.icemirror.postgres.rows;

import io.icemirror.core.storage.Json;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Postgres type, values of it, and SQL over a value {@code v} that says what the log should hold
 * where the column is pinned to its plain type.
 *
 * @param cell the cell, in the spelling of {@code DecodingTest.spell}
 * @param exact whether the cell is the value
 * @param literals the edge cases, as Postgres reads them
 */
record PostgresSample(
    String type,
    String cell,
    String exact,
    List<String> literals,
    Function<Random, String> generator) {
  private static final String[] PIECES = {
    "a", " ", ",", ";", "{", "}", "\"", "\\", "'", "NULL", "\n", "\t", "é", "世", "😀", "\\u"
  };

  @Override
  public String toString() {
    return type;
  }

  static List<PostgresSample> all() {
    List<PostgresSample> all = new ArrayList<>();
    all.add(exact("boolean", "v::text", random -> "" + random.nextBoolean()));
    all.add(
        exact("smallint", "v::text", random -> "" + (short) random.nextInt(), "-32768", "32767"));
    all.add(exact("integer", "v::text", random -> "" + random.nextInt(), "-2147483648", "0"));
    all.add(
        exact(
            "bigint",
            "v::text",
            random -> "" + (random.nextLong() >> random.nextInt(64)),
            "" + Long.MIN_VALUE,
            "" + Long.MAX_VALUE));
    String[] floats = {"NaN", "Infinity", "-Infinity", "-0", "0", "1e-45", "3.4028235e38", "0.1"};
    all.add(
        exact(
            "real",
            "encode(float4send(v), 'hex')",
            random -> "" + Float.intBitsToFloat(random.nextInt()),
            floats));
    all.add(
        exact(
            "double precision",
            "encode(float8send(v), 'hex')",
            random -> "" + Double.longBitsToDouble(random.nextLong()),
            floats));
    addNumerics(all);
    addTimes(all);
    all.add(exact("bytea", "encode(v, 'hex')", random -> "\\x" + hex(random, random.nextInt(9))));
    all.add(exact("uuid", "v::text", random -> hex(random, 16)));
    for (String type : List.of("text", "varchar(40)", "char(40)", "name")) {
      all.add(exact(type, "concat(v)", PostgresSample::text, "", "NULL", "null", " x "));
    }
    all.add(
        exact("jsonb", "v::text", PostgresSample::json, "null", "1e400", "{\"b\":1,\"a\":[2.50]}"));
    all.add(
        new PostgresSample(
            "json",
            "CASE WHEN v::text NOT LIKE '%half%' THEN v::text END",
            "v::text NOT LIKE '%half%'",
            List.of(
                "{\"k\": 1,  \"k\": 1e999}",
                "\"\\u0000 \\ud83d\\uDE00 \\\\ud800\"",
                "\"half \\ud800\"",
                "\"half \\udc00\\ud800\"",
                "\"half \\ud800\\n\""),
            PostgresSample::json));
    addTextForms(all);
    return all;
  }

  private static void addNumerics(List<PostgresSample> all) {
    String nines = "9".repeat(29);
    all.add(
        new PostgresSample(
            "numeric",
            "CASE WHEN abs(round(v, 9)) < 1e29 THEN round(v, 9)::text END",
            "abs(v) < 1e29 AND round(v, 9) = v",
            List.of(
                "NaN",
                "Infinity",
                "-Infinity",
                "0",
                "0.000000000000",
                "1e400",
                "-1e-400",
                "1e29",
                "-0.0000000005",
                "0.0000000004",
                "1.500000000000000000",
                "-18446744073.709551616",
                nines + ".9999999994",
                nines + ".9999999995"),
            random -> decimal(random, 33, 14)));
    for (int[] declared : new int[][] {{1, 0}, {9, 2}, {18, 4}, {19, 7}, {38, 0}, {38, 38}}) {
      all.add(numeric(declared[0], declared[1]));
    }
  }

  static PostgresSample numeric(int precision, int scale) {
    String largest = new BigDecimal("9".repeat(precision)).movePointLeft(scale).toPlainString();

    return new PostgresSample(
        "numeric(%d,%d)".formatted(precision, scale),
        "nullif(v, 'NaN')::text",
        "v <> 'NaN'",
        List.of("NaN", "0", largest, "-" + largest),
        random ->
            new BigDecimal(decimal(random, precision, 0)).movePointLeft(scale).toPlainString());
  }

  private static void addTimes(List<PostgresSample> all) {
    List<String> days =
        List.of(
            "infinity",
            "-infinity",
            "0001-01-01",
            "0001-12-31 BC",
            "0005-02-29 BC",
            "4713-01-01 BC",
            "1582-10-10",
            "9999-12-31",
            "10000-01-01",
            "294276-12-31");
    all.add(
        clamped(
            "date", "(%s - '1970-01-01')", "0001-01-01", "9999-12-31", days, PostgresSample::day));
    String micros = "(extract(epoch FROM %s) * 1000000)::bigint";
    all.add(
        clamped(
            "time",
            micros,
            "00:00",
            "23:59:59.999999",
            List.of("00:00", "24:00", "23:59:59.999999"),
            PostgresSample::time));
    for (String type : List.of("timestamp", "timestamptz")) {
      all.add(
          clamped(
              type,
              micros,
              "0001-01-01",
              "9999-12-31 23:59:59.999999",
              days,
              random -> day(random) + " " + time(random) + "+05:45"));
    }
  }

  private static void addTextForms(List<PostgresSample> all) {
    all.add(textForm("inet", "192.0.2.7", "2001:db8::1/64"));
    all.add(textForm("interval", "1 year 2 days 03:04:05.6", "-1 month +2 days", "0"));
    all.add(textForm("timetz", "24:00:00+14", "01:02:03.5-03:30"));
    all.add(
        exact(
            "money",
            "v::numeric::text",
            random -> decimal(random, 16, 2),
            "-92233720368547758.08",
            "92233720368547758.07",
            "0"));
    all.add(textForm("box", "(2,2),(0,0)", "(1.5,1e-20),(-1,-1)"));
    all.add(textForm("point", "(1,2)"));
    all.add(textForm("int2vector", "1 2 3", ""));
    all.add(textForm("oidvector", "23 25"));
    all.add(textForm("oid", "4294967295"));
    all.add(textForm("\"char\"", "x", ""));
    all.add(textForm("bit(4)", "0101"));
    all.add(textForm("tstzrange", "[2020-01-01,infinity)", "empty"));
    all.add(textForm("tsvector", "cat:1A 'two words':2", ""));
    all.add(textForm("regclass", "pg_class", "information_schema.tables"));
    all.add(textForm("public.mood", "on hold, maybe", "NULL"));
    all.add(textForm("public.place", "(,)", "(\"a \"\"b\"\"\",1)", "(\"\",)"));
  }

  private static PostgresSample exact(
      String type, String cell, Function<Random, String> generator, String... literals) {
    return new PostgresSample(type, cell, "true", List.of(literals), generator);
  }

  private static PostgresSample textForm(String type, String... literals) {
    return exact(type, "format('%s', v)", random -> pick(random, literals), literals);
  }

  private static PostgresSample clamped(
      String type,
      String count,
      String first,
      String last,
      List<String> literals,
      Function<Random, String> generator) {
    String nearest = "greatest(least(v, '%s'), '%s')".formatted(last, first);
    return new PostgresSample(
        type, count.formatted(nearest) + "::text", "v = " + nearest, literals, generator);
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String text(Random random) {
    return Stream.generate(() -> pick(random, PIECES))
        .limit(random.nextInt(8))
        .collect(Collectors.joining());
  }

  private static String json(Random random) {
    return Json.write(Map.of(text(random), List.of(text(random), random.nextInt())));
  }

  private static String hex(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static String decimal(Random random, int whole, int decimals) {
    return pick(random, "0", "-0") + digits(random, whole) + "." + digits(random, decimals);
  }

  /** Runs of zeros and nines are where groups of digits and carries go wrong. */
  private static String digits(Random random, int most) {
    String alphabet = pick(random, "0123456789", "00001", "99995");
    return random
        .ints(random.nextInt(most + 1), 0, alphabet.length())
        .mapToObj(i -> alphabet.substring(i, i + 1))
        .collect(Collectors.joining());
  }

  private static String day(Random random) {
    boolean early = random.nextInt(8) == 0;
    return String.format(
        Locale.ROOT,
        "%04d-%02d-%02d%s",
        1 + random.nextInt(early ? 4000 : 12_000),
        1 + random.nextInt(12),
        1 + random.nextInt(28),
        early ? " BC" : "");
  }

  private static String time(Random random) {
    return String.format(
        Locale.ROOT,
        "%02d:%02d:%02d.0%s",
        random.nextInt(24),
        random.nextInt(60),
        random.nextInt(6) * 10,
        digits(random, 5));
  }
}
