package io.icemirror.e2e.meaning;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Postgres type and values of it, as Postgres reads them.
 *
 * @param ordinary values that the column's first type in the target holds
 * @param awkward values with which it must still answer every question
 * @param beyond values that may turn it into text, which can only be grouped
 */
record Sample(
    String type,
    Questions questions,
    Function<Random, String> ordinary,
    List<String> awkward,
    List<String> beyond) {
  /** What may be asked of a column. Each includes those before it. */
  enum Questions {
    GROUP,
    ORDER,
    SUM
  }

  static final String TYPES =
      """
      CREATE TYPE app.mood AS ENUM ('sad', 'fine', 'on hold, maybe');
      CREATE TYPE app.pair AS (a int, b text);
      CREATE DOMAIN app.amount AS numeric;
      """;

  private static final String[] PIECES = {
    "a", "B", " ", ",", "{", "\"", "\\", "'", "NULL", "\n", "é", "世", "😀"
  };

  static List<Sample> all(boolean wideTimes) {
    List<Sample> all = new ArrayList<>(numbers());
    all.addAll(times(wideTimes));
    all.addAll(texts());
    all.addAll(arrays());
    return all;
  }

  private static List<Sample> numbers() {
    String[] floats = {"NaN", "Infinity", "-Infinity", "-0", "0", "1e-45"};
    String uint256 = BigInteger.TWO.pow(256).subtract(BigInteger.ONE).toString();
    return List.of(
        of("boolean", Questions.ORDER, random -> "" + random.nextBoolean()),
        of("smallint", Questions.SUM, random -> "" + (short) random.nextInt(), "-32768"),
        of("integer", Questions.SUM, random -> "" + random.nextInt(), "2147483647"),
        of("bigint", Questions.SUM, random -> "" + random.nextLong(), "" + Long.MIN_VALUE),
        of("real", Questions.ORDER, random -> "" + (float) random.nextGaussian(), floats),
        of("float8", Questions.ORDER, random -> "" + random.nextGaussian(), floats),
        of("numeric(12,2)", Questions.SUM, random -> decimal(random, 30, 2), "-9999999999.99")
            .withBeyond("NaN"),
        of(
                "numeric",
                Questions.SUM,
                random -> decimal(random, 40, 6),
                "1",
                "1.000",
                "1.000000000000000001",
                "0.33333333333333333333",
                "-0.0000000004")
            .withBeyond("NaN", "Infinity", "-Infinity", uint256, "1e-60", "1.50", "1.5", "100"),
        of("app.amount", Questions.SUM, random -> decimal(random, 40, 2), "1e31", "-1e30", "0.25"),
        of("numeric(65,30)", Questions.SUM, random -> decimal(random, 40, 4), "950", "1e-24")
            .withBeyond("1e34", "1e-30"),
        of("money", Questions.SUM, random -> decimal(random, 40, 2), "-0.01", "9999999999999.99"));
  }

  private static List<Sample> times(boolean wideTimes) {
    List<Sample> all = new ArrayList<>();
    String[] far = {"0044-03-15 BC", "0001-12-31 BC", "10000-01-01", "9999-12-31", "0001-01-01"};
    for (String type : List.of("date", "timestamp", "timestamptz")) {
      Function<Random, String> moment = random -> day(random) + " " + time(random) + "+05:45";
      Sample sample = of(type, Questions.ORDER, moment, "infinity", "-infinity");
      all.add(
          wideTimes
              ? sample.withAwkward(far).withBeyond("294276-12-31", "0044-03-15 BC")
              : sample.withBeyond(far));
    }
    Sample time = of("time", Questions.ORDER, Sample::time, "00:00", "23:59:59.999999");
    all.add(wideTimes ? time.withAwkward("24:00") : time.withBeyond("24:00"));
    Function<Random, String> span =
        random ->
            "%d mons %d days %s".formatted(random.nextInt(30), random.nextInt(70), time(random));
    all.add(
        wideTimes
            ? of("interval", Questions.ORDER, span, "1 mon", "30 days", "9 days", "-3 hours", "0")
            : of("interval", Questions.GROUP, span));
    return all;
  }

  private static List<Sample> texts() {
    return List.of(
        of("text COLLATE \"C\"", Questions.ORDER, Sample::text, "", " ", "a", "a "),
        of("char(40) COLLATE \"C\"", Questions.ORDER, Sample::text, "", " ", "a", "a "),
        of("bytea", Questions.ORDER, random -> "\\x" + hex(random), "", "\\x00", "\\xff"),
        of("uuid", Questions.ORDER, random -> "" + new UUID(random.nextLong(), random.nextLong())),
        of("jsonb", Questions.GROUP, random -> "{\"n\": " + random.nextInt(9) + "}", "[]", "\"\""),
        of("app.mood", Questions.GROUP, random -> pick(random, "sad", "fine"), "on hold, maybe"),
        of("app.pair", Questions.GROUP, random -> "(" + random.nextInt(9) + ",x)", "(0,\"\")"),
        of("inet", Questions.GROUP, random -> "192.0.2." + random.nextInt(256), "::1/64"),
        of("int4range", Questions.GROUP, random -> "[0," + random.nextInt(9) + "]", "empty"),
        of("timetz", Questions.GROUP, random -> time(random) + "+02", "24:00+14"));
  }

  private static List<Sample> arrays() {
    return List.of(
        of("integer[]", Questions.GROUP, array(random -> "" + random.nextInt(3)), "{}", "{NULL}")
            .withBeyond("{{1,2},{3,4}}", "{1,2,3,4}", "[0:1]={1,2}", "{1,2}"),
        of("numeric[]", Questions.GROUP, array(random -> decimal(random, 9, 2)), "{1e-20}", "{0}")
            .withBeyond("{NaN,NULL}", "{{1.50}}", "{{1.5}}", "{1.5}"),
        of("float8[]", Questions.GROUP, array(random -> "" + random.nextGaussian()), "{NaN}")
            .withBeyond("{{1e300},{0.1}}"),
        of("text[]", Questions.GROUP, array(Sample::text), "{NULL}", "{\"NULL\"}", "{\"\"}")
            .withBeyond("{{a,\"b c\"}}", "[2:2]={a}", "{a}"),
        of("char(40)[]", Questions.GROUP, array(Sample::text), "{a}", "{\"a \"}")
            .withBeyond("{{a}}"),
        of("money[]", Questions.GROUP, array(random -> decimal(random, 20, 2)), "{NULL}")
            .withBeyond("[0:1]={1500,-0.5}"),
        of("timestamptz[]", Questions.GROUP, array(Sample::day), "{infinity}", "{-infinity,NULL}")
            .withBeyond("{{2020-01-01}}", "{\"0044-03-15 BC\"}"));
  }

  private static Sample of(
      String type, Questions questions, Function<Random, String> ordinary, String... awkward) {
    return new Sample(type, questions, ordinary, List.of(awkward), List.of());
  }

  private Sample withAwkward(String... more) {
    List<String> both = Stream.concat(awkward.stream(), Stream.of(more)).toList();
    return new Sample(type, questions, ordinary, both, beyond);
  }

  private Sample withBeyond(String... values) {
    return new Sample(type, questions, ordinary, awkward, List.of(values));
  }

  private static Function<Random, String> array(Function<Random, String> element) {
    return random ->
        Stream.generate(() -> '"' + element.apply(random).replaceAll("[\"\\\\]", "\\\\$0") + '"')
            .limit(random.nextInt(4))
            .collect(Collectors.joining(",", "{", "}"));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String text(Random random) {
    return Stream.generate(() -> pick(random, PIECES))
        .limit(random.nextInt(6))
        .collect(Collectors.joining());
  }

  private static String hex(Random random) {
    byte[] bytes = new byte[random.nextInt(5)];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static String decimal(Random random, int bits, int mostPlaces) {
    long digits = random.nextLong() >> (Long.SIZE - 1 - random.nextInt(bits));
    return BigDecimal.valueOf(digits, random.nextInt(mostPlaces + 1)).toPlainString();
  }

  /** Snowflake's driver prints some days before the Gregorian calendar as others. */
  private static String day(Random random) {
    return LocalDate.of(1583, 1, 1).plusDays(random.nextInt(3_000_000)).toString();
  }

  private static String time(Random random) {
    return LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000).toString();
  }
}
