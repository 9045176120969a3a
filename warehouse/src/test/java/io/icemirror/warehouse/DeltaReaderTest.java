package io.icemirror.warehouse;

import static io.icemirror.testkit.contract.HandTable.UNCHANGED;
import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.log.DamagedFileException;
import io.icemirror.core.log.DeltaReader;
import io.icemirror.core.log.DeltaRow;
import io.icemirror.core.log.RowMeta;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.plan.Delta;
import io.icemirror.core.plan.History;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.storage.Json;
import io.icemirror.duckdb.DuckDbDialect;
import io.icemirror.duckdb.ParquetFiles;
import io.icemirror.targetsql.rows.LogSql;
import io.icemirror.testkit.contract.HandLog;
import io.icemirror.testkit.contract.HandTable;
import io.icemirror.testkit.contract.RandomSource;
import io.icemirror.testkit.contract.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The reader in Java must give the very rows that DuckDB selects from the same slices. */
class DeltaReaderTest {
  private static final String HUGE = "1234567890123456789012345";
  private static final long DAY = 86_400_000_000L;
  private static final int FIRST_DAY = (int) LocalDate.of(1, 1, 1).toEpochDay();
  private static final int LAST_DAY = (int) LocalDate.of(9999, 12, 31).toEpochDay();
  private static final String UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

  /** Values of one kind as the log stores them, and as {@link Column#initial} spells some. */
  private record Edges(String kind, List<Object> values, String... initials) {}

  private static final List<Object> MOMENTS =
      List.of(
          0L,
          -1L,
          1_500_000L,
          Long.MAX_VALUE,
          -Long.MAX_VALUE,
          FIRST_DAY * DAY - 1,
          (LAST_DAY + 1) * DAY);

  private static final List<Edges> EDGES =
      List.of(
          new Edges("boolean", List.of(true, false), "true", "false"),
          new Edges("smallint", List.of(-32768, 100), "-7"),
          new Edges("int", List.of(Integer.MIN_VALUE, 0), "7"),
          new Edges("long", List.of(Long.MIN_VALUE, Long.MAX_VALUE), "-9223372036854775808"),
          new Edges("float", List.of(0.1f, -0f, Float.NaN), "0.10000000149011612", "-Infinity"),
          new Edges("double", List.of(1e-300, Double.POSITIVE_INFINITY), "1.0E-5", "NaN"),
          new Edges("decimal(4,4)", List.of("0", "-0.05", "0.9999"), "0.5000"),
          new Edges("decimal(18,0)", List.of("100", "-999999999999999999"), "100"),
          new Edges("decimal", List.of("0", "100", "-0.000000001", HUGE), "1.5", HUGE),
          new Edges(
              "date",
              List.of(
                  0,
                  FIRST_DAY,
                  FIRST_DAY - 1,
                  LAST_DAY + 1,
                  -2_000_000,
                  Integer.MAX_VALUE,
                  -Integer.MAX_VALUE),
              "1582-10-10",
              "infinity",
              "-infinity",
              "0044-03-15 BC"),
          new Edges("time", List.of(0L, 1L, 36_000_100_000L, DAY), "10:00:00.5", "24:00:00"),
          new Edges(
              "timestamp", MOMENTS, "1969-12-31 23:59:59.5", "-infinity", "0044-03-15 12:00:00 BC"),
          new Edges("timestamptz", MOMENTS, "2024-03-05 10:00:00+00", "infinity"),
          new Edges(
              "string",
              List.of(
                  "é", "", "nUlL", "nulls", "null\n", "a b", "a,b", "{", "\"\\", "\u000B",
                  "\u0085"),
              "it's",
              ""),
          new Edges("uuid", List.of(UUID), UUID),
          new Edges("json", List.of("{\"a\": 1,  \"a\":[]}", "null"), "1.50"),
          new Edges("jsonb", List.of("{\"a\": [1, 2]}"), "[1]"),
          new Edges("binary", List.of("", "é\\"), "00ff", ""),
          new Edges(
              "interval", List.of("00:00:00", "-1 mons +1 day -00:00:00.5"), "1 year 2 mons"));

  @TempDir private Path folder;
  private Rig rig;
  private HandLog log;
  private Connection duckDb;

  @BeforeEach
  void open() throws SQLException {
    rig =
        new Rig(folder, apply -> new DuckDbConfig(folder.resolve("app.duckdb").toString(), apply));
    log = rig.log();
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    duckDb = DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  @AfterEach
  void close() throws SQLException {
    duckDb.close();
    rig.close();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("io.icemirror.testkit.contract.ModelContract#seeds")
  void randomHistories(int seed) throws SQLException {
    Random random = new Random(seed * 7919L);
    RandomSource source = new RandomSource(rig, random);
    for (int batch = 0; batch < 60; batch++) {
      source.batch();
    }
    source.settle();
    LogState state = log.state();
    int rows = 0;
    for (TableLog table : state.tables().values()) {
      TableShape shape = table.current().shape();
      rows += compare(shape, changes(History.changes(table, 0, state.position()))).size();
      for (int i = 0; i < 8; i++) {
        long through = 1 + random.nextLong(state.position());
        long after = random.nextLong(through);
        for (Optional<Delta> delta :
            List.of(History.at(table, through), History.between(table, after, through))) {
          if (delta.isPresent() && table.at(through).isPresent()) {
            rows += compare(table.at(through).get().shape(), delta.get()).size();
          }
        }
      }
    }
    assertThat(rows).isGreaterThan(200);
  }

  @Test
  void eachBoundCutsACompactedFile() throws SQLException {
    HandTable table = log.create("t", "id int key");
    for (int id = 0; id < 3; id++) {
      table.insert(id);
      log.commit();
    }
    table.compact(0);
    Slice whole = history(table).changes().get(0);
    RowMeta middle = read(table.shape(), changes(List.of(whole))).get(1).meta();
    long none = Long.MAX_VALUE;
    Map<Slice.Bounds, List<Object>> expected =
        Map.of(
            new Slice.Bounds(middle.position(), none, 0, none), List.of(2),
            new Slice.Bounds(0, middle.position(), 0, none), List.of(0, 1),
            new Slice.Bounds(0, none, middle.commitLsn(), none), List.of(1, 2),
            new Slice.Bounds(0, none, 0, middle.commitLsn()), List.of(0));
    for (Slice.Bounds bounds : expected.keySet()) {
      Slice slice = new Slice(whole.file(), whole.position(), 1, bounds);
      assertThat(compare(table.shape(), changes(List.of(slice))))
          .map(row -> row.values().get(0))
          .isEqualTo(expected.get(bounds));
    }
  }

  @Test
  void everyKindAsItIsStoredAndWidenedToText() throws SQLException {
    List<String> definitions = new ArrayList<>();
    List<List<@Nullable Object>> columns = new ArrayList<>();
    for (Edges edges : EDGES) {
      List<@Nullable Object> values = new ArrayList<>(edges.values());
      values.add(null);
      definitions.add("v" + columns.size() + " " + edges.kind());
      columns.add(values);
      definitions.add("v" + columns.size() + " " + edges.kind() + "[]");
      columns.add(row(values, List.of(), null));
    }
    HandTable table = log.create("t", definitions.toArray(String[]::new));
    int rows = columns.stream().mapToInt(List::size).max().orElseThrow();
    for (int i = 0; i < rows; i++) {
      int at = i;
      table.insert(columns.stream().map(values -> values.get(at % values.size())).toArray());
    }
    assertThat(compare(table.shape(), history(table))).hasSize(rows);

    IntStream.range(0, columns.size())
        .filter(i -> !definitions.get(i).matches(".* (float|double).*"))
        .forEach(i -> table.widenToText(i, String::valueOf));
    assertThat(compare(table.shape(), history(table))).hasSize(rows);
  }

  @Test
  void initialValuesOfEveryKind() throws SQLException {
    HandTable table = log.create("t", "id int key").insert(1);
    for (Edges edges : EDGES) {
      for (String initial : edges.initials()) {
        table.addColumn("v" + table.shape().columns().size(), edges.kind(), initial);
      }
    }
    table.addColumn("widened", "decimal", "0.5");
    table.widenToText(table.shape().columns().size() - 1, String::valueOf);
    List<Column> columns = new ArrayList<>(table.shape().columns());
    JsonNode list = Json.read("[\"1\", null]", JsonNode.class);
    ValueType type = ValueType.of(ValueType.Kind.LONG).asList();
    columns.add(new Column(9000, 9000, "list", "list", type, 2, 0, list, 0));
    TableShape shape =
        new TableShape(
            table.shape().version(),
            table.name(),
            table.name(),
            columns,
            table.shape().retired(),
            List.of(),
            1,
            true,
            9001,
            List.of());

    assertThat(compare(shape, history(table)).get(0).values())
        .doesNotContainNull()
        .endsWith("0.5", Arrays.asList(1L, null));
  }

  @Test
  void castsAndTheNotesOfARow() throws SQLException {
    HandTable table =
        log.create(
            "t",
            "id smallint key",
            "at timestamp",
            "price decimal(6,2)",
            "past decimal[]",
            "up decimal",
            "down decimal");
    table.setKey(false, 0);
    table.insert(1, 5L, "1.5", List.of("0.5", HUGE), HUGE, "0.5");
    table.update(row(1), 1, UNCHANGED, new HandTable.Unfit(null, "NaN"), UNCHANGED, "1", "0");
    table.widenColumn(0, "int");
    table.widenColumn(0, "long");
    table.widenColumn(1, "timestamptz");
    table.widenColumn(2, "decimal(10,4)");
    table.rescale(3, "decimal(38,20)[]");
    table.rescale(3, "decimal(38,5)[]");
    table.rescale(4, "decimal(38,20)");
    table.rescale(5, "decimal(38,0)");

    List<DeltaRow> rows = compare(table.shape(), history(table));

    List<BigDecimal> past = List.of(new BigDecimal("0.50000"), new BigDecimal(HUGE + ".00000"));
    assertThat(rows.get(0).values())
        .containsExactly(1L, 5L, new BigDecimal("1.5000"), past, null, null);
    List<Integer> ids = table.shape().fieldIds();
    assertThat(rows.get(2).meta().unchanged()).containsExactly(ids.get(1), ids.get(3));
    assertThat(rows.get(2).meta().unfit()).containsExactly(Map.entry("price", "NaN"));
  }

  @Test
  void rowsMayHoldTheirOwnDataVersion() throws SQLException {
    TableName name = new TableName("app", "t");
    Column id = Column.of(Column.FIRST_ID, "id", ValueType.of(ValueType.Kind.INT));
    HandTable table = log.create(TableShape.of(name, List.of(id, Column.DATA_VERSION), List.of()));
    Slice file = history(table.insert(1, 4).insert(2, 5)).changes().get(0);
    Slice slice = new Slice(file.file(), file.position(), Slice.VERSION_IN_ROWS, file.bounds());

    assertThat(compare(TableShape.of(name, List.of(id), List.of()), changes(List.of(slice))))
        .map(DeltaRow::dataVersion)
        .containsExactly(4, 5);
  }

  @Test
  void aFileOfSeveralRowGroups() throws SQLException {
    HandTable table = log.create("t", "id int key", "texts string[]");
    for (int id = 0; id < 20; id++) {
      table.insert(id, List.of("x".repeat(1 << 20), "last of " + id));
    }
    assertThat(compare(table.shape(), history(table))).hasSize(20);
  }

  /** DuckDB has infinities of its own, and so its SQL has no such case to compare with. */
  @Test
  void theEndsOfANarrowTargetsRangeMayStandForInfinity() {
    HandTable table = log.create("t", "day date", "at timestamp");
    table.insert(FIRST_DAY, FIRST_DAY * DAY).insert(LAST_DAY, (LAST_DAY + 1) * DAY - 1);
    table.widenToText(0, new Column.Widening(true, false), String::valueOf);
    table.widenToText(1, new Column.Widening(false, true), String::valueOf);

    assertThat(read(table.shape(), history(table)))
        .map(DeltaRow::values)
        .containsExactly(row("-infinity", "0001-01-01 00:00:00"), row("9999-12-31", "infinity"));
  }

  @Test
  void aFloatThatBecameTextIsRefusedByName() {
    HandTable table = log.create("t", "ratios double[]").insert(List.of(0.1));
    table.widenToText(0, String::valueOf);
    Delta delta = history(table);

    assertThatThrownBy(() -> new DeltaReader(log.lake(), table.shape(), delta))
        .isInstanceOf(MirrorException.class)
        .hasMessageContaining("app.t: column ratios changed from double[] to string");
  }

  @Test
  void aDamagedFileGivesNoRow() throws IOException {
    HandTable table = log.create("t", "id int key").insert(1);
    Delta delta = history(table);
    Path file = Path.of(log.lake().locate(delta.changes().get(0).file().path()));
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);

    try (DeltaReader reader = new DeltaReader(log.lake(), table.shape(), delta)) {
      assertThatThrownBy(reader::next).isInstanceOf(DamagedFileException.class);
    }
  }

  private Delta history(HandTable table) {
    long position = log.commit();
    return changes(History.changes(log.state().table(table.id()), 0, position));
  }

  private static Delta changes(List<Slice> slices) {
    return new Delta(false, Set.of(), List.of(), slices, false);
  }

  private List<DeltaRow> read(TableShape shape, Delta delta) {
    List<DeltaRow> rows = new ArrayList<>();
    try (DeltaReader reader = new DeltaReader(log.lake(), shape, delta)) {
      for (DeltaRow row = reader.next(); row != null; row = reader.next()) {
        rows.add(row);
      }
    }
    return rows;
  }

  /** Returns the reader's rows, once they have proved to be DuckDB's too. */
  private List<DeltaRow> compare(TableShape shape, Delta delta) throws SQLException {
    List<DeltaRow> rows = read(shape, delta);
    assertThat(rows.stream().map(DeltaReaderTest::texts))
        .as("%s of %s", delta, shape)
        .containsExactlyInAnyOrderElementsOf(select(shape, delta));
    return rows;
  }

  private static List<Object> texts(DeltaRow row) {
    RowMeta meta = row.meta();
    String unchanged =
        meta.unchanged().stream().map(String::valueOf).collect(Collectors.joining(",", ",", ","));
    List<@Nullable Object> values =
        new ArrayList<>(
            row(
                meta.commitLsn(),
                meta.lsn(),
                meta.xid() < 0 ? null : (Object) meta.xid(),
                meta.commitMicros(),
                meta.kind() == RowMeta.Kind.UPDATE ? "I" : meta.kind().name().substring(0, 1),
                meta.kind() == RowMeta.Kind.UPDATE,
                meta.unfit().isEmpty() ? null : Json.write(meta.unfit()),
                meta.unchanged().isEmpty() ? null : unchanged,
                row.dataVersion()));
    values.addAll(row.values());
    return values.stream().map(DeltaReaderTest::text).toList();
  }

  private List<List<Object>> select(TableShape shape, Delta delta) throws SQLException {
    LogSql sql =
        new LogSql(DuckDbDialect.INSTANCE, new ParquetFiles(log.lake(), folder.resolve("none")));
    StringJoiner items = new StringJoiner(", ");
    LogSql.META.forEach(meta -> items.add(asStored(meta.columnName(), meta.type())));
    items.add(MetaColumn.DATA_VERSION);
    shape.columns().forEach(column -> items.add(asStored(column.physicalName(), column.type())));
    List<List<Object>> rows = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet result =
            statement.executeQuery(
                "SELECT " + items + " FROM (" + sql.rows(0, shape, delta.slices()) + ")")) {
      int count = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
          Object value = result.getObject(i);
          row.add(
              text(
                  value instanceof Array list ? Arrays.asList((Object[]) list.getArray()) : value));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Returns SQL that turns one of DuckDB's values into the log's form. */
  private static String asStored(String value, ValueType type) {
    if (type.list()) {
      return "list_transform(%s, lambda x: %s)".formatted(value, asStored("x", type.element()));
    }
    String finiteOr =
        "CASE WHEN %1$s = 'infinity' THEN %3$d WHEN %1$s = '-infinity' THEN -%3$d ELSE %2$s END";
    return switch (type.kind()) {
      case DATE -> finiteOr.formatted(value, value + " - DATE '1970-01-01'", Integer.MAX_VALUE);
      case TIMESTAMP, TIMESTAMPTZ ->
          finiteOr.formatted(value, "epoch_us(" + value + ")", Long.MAX_VALUE);
      case TIME -> "epoch_us(" + value + ")";
      case BINARY -> "lower(hex(" + value + "))";
      case INTERVAL, UUID, JSON, JSONB ->
          DuckDbDialect.INSTANCE.spelled(value, type, new Column.Widening(false, false));
      default -> value;
    };
  }

  /** Returns a value's text, or a list of its elements' texts. A null is no text at all. */
  private static Object text(@Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(DeltaReaderTest::text).toList();
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value == null ? Optional.empty() : value.toString();
  }
}
