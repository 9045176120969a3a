package io.icemirror.postgres.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.storage.Json;
import io.icemirror.testkit.postgres.Sql;
import io.icemirror.testkit.postgres.TestPostgres;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Postgres itself works out what each value should become; snapshot and stream must both agree. */
class DecodingTest {
  private static final long SEED = Long.getLong("icemirror.seed", 1);
  private static final int RANDOM_VALUES = 200;
  private static final TargetLimits NARROW =
      new TargetLimits(37, 1 << 20, 1 << 20, false, false, Set.of(), Set.of());

  /** For each row: the cell, the list, the text, and the originals of the unfit ones. */
  private static final String EXPECTED =
      """
      SELECT CASE WHEN num_nulls(v) = 0 THEN %1$s END,
             CASE WHEN flat THEN (SELECT coalesce(json_agg(CASE WHEN num_nulls(v) = 0 THEN %1$s END ORDER BY i), '[]')
                                    FROM (SELECT i, list[i] AS v FROM generate_subscripts(list, 1) i) e) END,
             CASE WHEN num_nulls(v) = 0 THEN format('%%s', v) END,
             json_strip_nulls(json_build_object(
               'v', CASE WHEN NOT (%2$s) THEN format('%%s', v) END,
               'list', CASE WHEN NOT flat OR (SELECT bool_or(NOT (%2$s))
                                                FROM (SELECT list[i] AS v FROM generate_subscripts(list, 1) i) e)
                            THEN list::text END))
        FROM (SELECT *, cardinality(list) = 0 OR (array_ndims(list) = 1 AND array_lower(list, 1) = 1) AS flat
                FROM public.sample) s
       ORDER BY id""";

  @TempDir static Path folder;
  private static RowCapture capture;

  @BeforeAll
  static void start() throws SQLException {
    capture = new RowCapture(folder);
    capture.execute("CREATE TYPE public.mood AS ENUM ('on hold, maybe', 'NULL')");
    capture.execute("CREATE TYPE public.place AS (name text, floor int)");
  }

  @AfterAll
  static void stop() throws SQLException {
    capture.close();
  }

  @ParameterizedTest
  @MethodSource("io.icemirror.postgres.rows.PostgresSample#all")
  void pinnedColumnsHoldWhatPostgresSays(PostgresSample sample) throws Exception {
    fill(sample);
    List<List<Object>> expected = new ArrayList<>();
    long unfit = 0;
    for (List<String> row : capture.query(EXPECTED.formatted(sample.cell(), sample.exact()))) {
      JsonNode originals = Json.read(row.get(3), JsonNode.class);
      Object list = row.get(1) == null ? null : Json.read(row.get(1), List.class);
      expected.add(
          Arrays.asList(row.get(0), list, row.get(2), originals.isEmpty() ? null : originals));
      unfit += originals.size();
    }
    RowCapture.Table table = capture.describe("sample", TargetLimits.NONE);
    for (List<LogFile> files :
        List.of(capture.copy(table, TargetLimits.NONE), capture.stream(table, TargetLimits.NONE))) {
      List<Record> rows = capture.read(table, files);
      assertThat(rows).hasSameSizeAs(expected);
      for (Record row : rows) {
        String originals = (String) row.getField("_unfit");
        assertThat(
                Arrays.asList(
                    spell(row.getField("v")),
                    spell(row.getField("list")),
                    row.getField("as_text"),
                    originals == null ? null : Json.read(originals, JsonNode.class)))
            .as("%s row, seed %d", row.getField("_change_type"), SEED)
            .isEqualTo(expected.get((Integer) row.getField("id")));
      }
      assertThat(files.stream().mapToLong(LogFile::unfit).sum()).isEqualTo(unfit);
    }
  }

  @ParameterizedTest
  @MethodSource("io.icemirror.postgres.rows.PostgresSample#all")
  void columnsThatAreNotPinnedHoldEveryValue(PostgresSample sample) throws Exception {
    // Iceberg's reader makes a LocalTime of each time, and that has no 24:00.
    for (TargetLimits limits :
        sample.type().equals("time") ? List.of(NARROW) : List.of(TargetLimits.NONE, NARROW)) {
      fill(sample);
      RowCapture.Table table = capture.describeExactly("sample", limits);
      List<List<Object>> copied = cells(table, capture.copy(table, limits));
      assertThat(cells(table, capture.stream(table, limits))).isEqualTo(copied);
      assertThat(copied).allSatisfy(row -> assertThat(row.get(2)).as("_unfit").isNull());

      for (int place = 0; place < 2; place++) {
        Column column = table.layout().shape().columns().get(1 + place);
        if (column.type().equals(ValueType.of(ValueType.Kind.STRING))) {
          int at = place;
          assertThat(copied.stream().map(row -> row.get(at)).toList())
              .as("%s, seed %d", column.name(), SEED)
              .isEqualTo(exactTexts(sample, column.name()));
        }
      }
    }
  }

  private static List<List<Object>> cells(RowCapture.Table table, List<LogFile> files)
      throws IOException {
    return capture.read(table, files).stream()
        .sorted(Comparator.comparing(row -> (Integer) row.getField("id")))
        .map(
            row ->
                Arrays.asList(
                    spell(row.getField("v")), spell(row.getField("list")), row.getField("_unfit")))
        .toList();
  }

  /** Postgres respells each element, and puts the array together again in its first form. */
  private static List<String> exactTexts(PostgresSample sample, String column) throws SQLException {
    String type = sample.type();
    String respelled =
        type.startsWith("numeric") || type.equals("money")
            ? "trim_scale(%s::numeric)"
            : type.startsWith("char(") ? "%s::text" : null;
    String value = column;
    if (respelled != null) {
      String first = respelled.formatted("list[1][1]");
      value =
          column.equals("v")
              ? respelled.formatted("v")
              : """
          CASE WHEN array_ndims(list) = 2 THEN ARRAY[ARRAY[%s], ARRAY[%s]]
               WHEN array_lower(list, 1) = 0 THEN array_fill(%s, ARRAY[2], ARRAY[0])
               ELSE ARRAY(SELECT %s FROM unnest(list) e) END"""
                  .formatted(
                      first,
                      respelled.formatted("list[2][1]"),
                      respelled.formatted("list[0]"),
                      respelled.formatted("e"));
    }
    return capture
        .query(
            "SELECT CASE WHEN num_nulls(%s) = 0 THEN format('%%s', %s) END FROM public.sample ORDER BY id"
                .formatted(column, value))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"5, -3", "3, 6", "30, -8", "1, 38"})
  void scalesOutsideThePrecisionKeepEveryDigit(int precision, int scale) throws Exception {
    assumeTrue(TestPostgres.shared().majorVersion() >= 15, "Postgres 14 has no such types");
    pinnedColumnsHoldWhatPostgresSays(PostgresSample.numeric(precision, scale));
  }

  private static void fill(PostgresSample sample) throws SQLException {
    Random random = new Random(SEED);
    List<String> values = new ArrayList<>();
    values.add("NULL");
    Stream.concat(
            sample.literals().stream(),
            Stream.generate(() -> sample.generator().apply(random)).limit(RANDOM_VALUES))
        .forEach(literal -> values.add(Sql.literal(literal)));
    values.replaceAll(value -> value + "::" + sample.type());
    StringJoiner rows = new StringJoiner(", ");
    for (int id = 0; id < values.size(); id++) {
      String value = values.get(id);
      String other = values.get(random.nextInt(values.size()));
      // An ARRAY of vectors or a fill with them is not an array of such elements.
      String[] lists = {
        "ARRAY[%1$s, NULL, %2$s]",
        "ARRAY[%1$s]",
        "ARRAY[%2$s, %1$s]",
        "NULL",
        "'{}'",
        "ARRAY[ARRAY[%1$s], ARRAY[%2$s]]",
        "array_fill(%1$s, ARRAY[2], ARRAY[0])"
      };
      int choices = sample.type().endsWith("vector") ? 5 : lists.length;
      String list = lists[id <= sample.literals().size() ? 0 : random.nextInt(choices)];
      rows.add("(%d, %s, %s, %s)".formatted(id, value, list.formatted(value, other), value));
    }
    capture.execute(
        """
        DROP TABLE IF EXISTS public.sample;
        CREATE TABLE public.sample (id int PRIMARY KEY, v %1$s, list %1$s[], as_text %1$s);
        INSERT INTO public.sample VALUES %2$s"""
            .formatted(sample.type(), rows));
  }

  private static Object spell(Object cell) {
    if (cell instanceof List<?> list) {
      return list.stream().map(DecodingTest::spell).toList();
    } else if (cell instanceof Float number) {
      return HexFormat.of().toHexDigits(Float.floatToRawIntBits(number));
    } else if (cell instanceof Double number) {
      return HexFormat.of().toHexDigits(Double.doubleToRawLongBits(number));
    } else if (cell instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (cell instanceof LocalDate date) {
      return spell(date.toEpochDay());
    } else if (cell instanceof LocalTime time) {
      return spell(DateTimeUtil.microsFromTime(time));
    } else if (cell instanceof LocalDateTime moment) {
      return spell(DateTimeUtil.microsFromTimestamp(moment));
    } else if (cell instanceof OffsetDateTime moment) {
      return spell(DateTimeUtil.microsFromTimestamptz(moment));
    } else if (cell instanceof ByteBuffer bytes) {
      return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return cell == null ? null : cell.toString();
  }
}
