package io.icemirror.core.log.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.log.parquet.Readers.Found;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.storage.LogConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogFileWriterTest {
  /** A Python that has pyarrow. Where it is named, pyarrow must agree as well. */
  private static final String PYTHON = System.getProperty("icemirror.python", "");

  private static final Column NUMBER = Column.of(100, "n", ValueType.of(Kind.DOUBLE));
  private static final Column TEXT = Column.of(102, "t", ValueType.of(Kind.STRING));

  @TempDir static Path folder;
  private static Lake lake;
  private static Compressor compressor;

  @BeforeAll
  static void open() {
    Duration any = Duration.ofSeconds(1);
    lake = Lake.create("test", new LogConfig(folder.toString(), any, any, Map.of()));
    compressor = new Compressor();
  }

  @AfterAll
  static void close() {
    compressor.close();
    lake.close();
  }

  private static Destination destination(int table, List<Column> columns, List<Integer> key) {
    return new Destination(
        lake, 1, table, 77, TableShape.of(new TableName("app", "t"), columns, key));
  }

  private static ParquetField field(Column column) {
    return new ParquetField(column.id(), column.physicalName(), column.type(), true);
  }

  private static ParquetField field(MetaColumn column) {
    return new ParquetField(
        column.id(), column.columnName(), column.type(), column == MetaColumn.CHANGE_TYPE);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 99999",
    "2, 7, 99999",
    "3, 8, 99999",
    "4, 9, 99999",
    "5, 40, 99999",
    "6, 505, 99999",
    "7, 1100, 99999",
    "8, 40, 1",
    "9, 300, 3",
    "10, 1100, 100"
  })
  void everyReaderFindsTheSameValuesAndStatisticsForEveryType(long seed, int rows, int pageBytes)
      throws Exception {
    try (Compressor paging = new Compressor(1, pageBytes)) {
      assertRandomRowsAreRead(new Random(seed), rows, paging);
    }
  }

  private static void assertRandomRowsAreRead(Random random, int rows, Compressor paging)
      throws Exception {
    List<Column> columns = Samples.columns();
    Destination keyed = destination(1, columns, columns.stream().map(Column::id).toList());
    LogFileWriter writer = LogFileWriter.ofChanges(keyed, paging);
    Map<ParquetField, List<Object>> expected = new LinkedHashMap<>();
    for (Column column : columns) {
      double nullShare = new double[] {0, 0, 0.02, 0.3, 0.9, 1}[random.nextInt(6)];
      expected.put(
          field(column),
          IntStream.range(0, rows)
              .mapToObj(row -> Samples.value(column.type(), nullShare, random))
              .toList());
    }
    for (int row = 0; row < rows; row++) {
      for (Column column : columns) {
        Samples.put(expected.get(field(column)).get(row), writer.column(column.id()));
      }
      writer.endChange(Change.INSERT, 5, 4, 3, 6);
    }
    assertAllRead(writer.finish(), expected);
  }

  @Test
  void largeValuesAreReadAmongSmallOnesAndNulls() throws Exception {
    Random random = new Random(11);
    List<Object> texts = new ArrayList<>();
    for (int length : new int[] {1 << 20, 3, -1, 3 << 20, 2 << 20, -1, 5, 9 << 20, 4, 1 << 20}) {
      byte[] bytes = new byte[Math.max(0, length) / 2];
      random.nextBytes(bytes);
      texts.add(length < 0 ? null : HexFormat.of().formatHex(bytes));
    }
    LogFileWriter writer =
        LogFileWriter.ofChanges(destination(1, List.of(TEXT), List.of()), compressor);
    for (Object text : texts) {
      Samples.put(text, writer.column(TEXT.id()));
      writer.endChange(Change.INSERT, 5, 4, 3, 6);
    }
    LogFile file = writer.finish();

    assertAllRead(
        file, Map.of(new ParquetField(TEXT.id(), TEXT.physicalName(), TEXT.type(), false), texts));
    assertThat(file.plainBytes()).isBetween(16L << 20, 17L << 20).isGreaterThan(file.bytes());
  }

  @Test
  void aSnapshotFillsItsMetaColumnsAndLeavesUntouchedColumnsNull() throws Exception {
    Column part =
        new Column(104, 104, Column.PARTITION, null, ValueType.of(Kind.LONG), 1, 0, null, 0);
    Column list = Column.of(106, "l", ValueType.of(Kind.INT).asList());
    LogFileWriter writer =
        LogFileWriter.ofSnapshot(
            destination(2, List.of(TEXT, part, list), List.of()), compressor, 500, 600);
    int rows = 300;
    IntStream.range(0, rows).forEach(row -> writer.endSnapshotRow());
    LogFile file = writer.finish();

    Map<ParquetField, List<Object>> expected = new LinkedHashMap<>();
    for (MetaColumn column : MetaColumn.values()) {
      Object value =
          switch (column) {
            case COMMIT_LSN, LSN -> 500L;
            case COMMIT_TIME -> 600L;
            case CHANGE_TYPE -> "S";
            case IS_UPDATE -> false;
            case FILE -> file.id();
            case XID, UNFIT, UNCHANGED, POSITION -> null;
          };
      expected.put(field(column), Collections.nCopies(rows, value));
    }
    expected.put(field(part), Collections.nCopies(rows, 77L));
    expected.put(field(TEXT), Collections.nCopies(rows, null));
    expected.put(field(list), Collections.nCopies(rows, null));
    assertAllRead(file, expected);
    long bytes = Files.size(Path.of(lake.locate(file.path())));
    assertThat(file)
        .isEqualTo(
            new LogFile(
                file.id(),
                file.path(),
                77,
                1,
                rows,
                0,
                bytes,
                500,
                500,
                0,
                List.of(),
                0,
                file.crc32c(),
                file.plainBytes()));
  }

  @Test
  void changesKeepTheirNotesAndOnlyInsertsCountAsUnfit() throws Exception {
    LogFileWriter writer =
        LogFileWriter.ofChanges(destination(3, List.of(NUMBER, TEXT), List.of()), compressor);
    writer.endChange(Change.INSERT, 20, 10, 7, 1000);
    writer.noteUnfit("n", "old");
    writer.endChange(Change.DELETE, 40, 30, 8, 2000);
    writer.noteUnfit("a \"name\"", "new");
    writer.noteUnchanged(100);
    writer.noteUnchanged(102);
    writer.endChange(Change.UPDATE, 40, 30, 8, 2000);
    writer.endChange(Change.INSERT, 50, 45, -1, 3000);
    LogFile file = writer.finish();

    assertAllRead(
        file,
        Map.of(
            field(MetaColumn.COMMIT_LSN), List.of(20L, 40L, 40L, 50L),
            field(MetaColumn.LSN), List.of(10L, 30L, 30L, 45L),
            field(MetaColumn.XID), Arrays.asList(7L, 8L, 8L, null),
            field(MetaColumn.COMMIT_TIME), List.of(1000L, 2000L, 2000L, 3000L),
            field(MetaColumn.CHANGE_TYPE), List.of("I", "D", "I", "I"),
            field(MetaColumn.IS_UPDATE), List.of(false, false, true, false),
            field(MetaColumn.UNFIT),
                Arrays.asList(null, "{\"n\":\"old\"}", "{\"a \\\"name\\\"\":\"new\"}", null),
            field(MetaColumn.UNCHANGED), Arrays.asList(null, null, ",100,102,", null)));
    assertThat(file)
        .isEqualTo(
            new LogFile(
                file.id(),
                file.path(),
                77,
                1,
                4,
                1,
                file.bytes(),
                20,
                50,
                1,
                List.of(100, 102),
                0,
                file.crc32c(),
                file.plainBytes()));
  }

  @Test
  void oneRowGroupWithoutBoundsTakesThemFromTheWholeFile() throws Exception {
    LogFileWriter writer =
        LogFileWriter.ofSnapshot(
            destination(4, List.of(NUMBER, TEXT), List.of(102)), compressor, 1, 1);
    int rows = 123_000;
    List<Object> numbers = new ArrayList<>();
    List<Object> notes = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      double number = row == rows - 1 ? Double.NaN : row;
      numbers.add(row % 5 == 0 ? null : number);
      Samples.put(numbers.get(row), writer.column(100));
      writer.column(102).putString(row == 3 ? "z".repeat(1000) : "a");
      notes.add(row == 9 ? "{\"n\":\"x\"}" : null);
      if (row == 9) {
        writer.noteUnfit("n", "x");
      }
      writer.endSnapshotRow();
    }
    Map<String, Found> found =
        Readers.iceberg(
            lake.locate(writer.finish().path()),
            List.of(field(NUMBER), field(TEXT), field(MetaColumn.UNFIT)));

    assertThat(found.get("c100")).isEqualTo(expect(field(NUMBER), numbers));
    assertThat(found.get("_unfit")).isEqualTo(expect(field(MetaColumn.UNFIT), notes));
    assertThat(found.get("c102").statistics()).isEqualTo("0 null null");
  }

  @Test
  void narrowRowsFillWholeRowGroupsOfManyPages() throws Exception {
    LogFileWriter writer =
        LogFileWriter.ofSnapshot(
            destination(8, List.of(NUMBER, TEXT), List.of(102)), compressor, 1, 1);
    List<Object> numbers = new ArrayList<>();
    List<Object> texts = new ArrayList<>();
    List<Object> notes = new ArrayList<>();
    for (int row = 0; row < 130_000; row++) {
      numbers.add(row % 7 == 0 ? null : (double) (row * 31L % 99_991));
      texts.add("x".repeat(80) + row);
      notes.add(row % 3 == 0 && row < 100_000 ? "{\"n\":\"" + row + "\"}" : null);
      Samples.put(numbers.get(row), writer.column(100));
      Samples.put(texts.get(row), writer.column(102));
      if (notes.get(row) != null) {
        writer.noteUnfit("n", Integer.toString(row));
      }
      writer.endSnapshotRow();
    }
    String path = lake.locate(writer.finish().path());
    Map<ParquetField, List<Object>> columns =
        Map.of(field(NUMBER), numbers, field(TEXT), texts, field(MetaColumn.UNFIT), notes);
    Map<String, Found> found = Readers.iceberg(path, List.copyOf(columns.keySet()));

    columns.forEach(
        (field, values) -> assertThat(found.get(field.name())).isEqualTo(expect(field, values)));
    assertThat(Readers.groupRows(path)).containsExactly(122_880L, 7_120L);
  }

  @Test
  void largeValuesDoNotPileUpAndAnAbandonedFileLeavesNothing() throws IOException {
    byte[] megabyte = new byte[1 << 20];
    Path table = folder.resolve("data/5");
    try (LogFileWriter writer =
        LogFileWriter.ofSnapshot(destination(5, List.of(TEXT), List.of()), compressor, 1, 1)) {
      for (int row = 0; row < 50; row++) {
        writer.column(102).putBytes(megabyte, 0, megabyte.length);
        writer.endSnapshotRow();
      }
      assertThat(writer.heldBytes()).isLessThan(20 << 20);
      assertThat(table).isNotEmptyDirectory();
    }
    assertThat(table).isEmptyDirectory();
  }

  @Test
  void aColumnThatMissesARowIsRefusedRatherThanShifted() {
    try (LogFileWriter writer =
        LogFileWriter.ofSnapshot(destination(6, List.of(TEXT), List.of()), compressor, 1, 1)) {
      writer.endSnapshotRow();
      writer.column(102).putString("second");
      writer.endSnapshotRow();
      assertThatThrownBy(writer::finish).hasMessage("Column c102 has 1 values for 2 rows");
    }
  }

  @Test
  void anUnwritableLogIsExplained() throws IOException {
    Files.createFile(Files.createDirectories(folder.resolve("data")).resolve("7"));
    try (LogFileWriter writer =
        LogFileWriter.ofSnapshot(destination(7, List.of(TEXT), List.of()), compressor, 1, 1)) {
      writer.endSnapshotRow();
      assertThatThrownBy(writer::finish)
          .isInstanceOf(MirrorException.class)
          .hasMessageContainingAll("Cannot write", "log.location is writable");
    }
  }

  private static Found expect(ParquetField field, List<Object> values) {
    return new Found(
        values.stream().map(Plain::of).toList(),
        field.type().list() ? "" : Samples.statistics(values, field.searched()));
  }

  private static void assertAllRead(LogFile file, Map<ParquetField, List<Object>> columns)
      throws Exception {
    String path = lake.locate(file.path());
    List<ParquetField> fields = List.copyOf(columns.keySet());
    Map<String, Map<String, Found>> byReader = new LinkedHashMap<>();
    byReader.put("Iceberg", Readers.iceberg(path, fields));
    byReader.put("DuckDB", Readers.duckDb(path, fields));
    if (!PYTHON.isEmpty()) {
      byReader.put("pyarrow", Readers.pyarrow(PYTHON, path, fields));
    }
    byReader.forEach(
        (reader, found) ->
            columns.forEach(
                (field, values) -> {
                  Found wanted = expect(field, values);
                  Found actual = found.get(field.name());
                  assertThat(actual.statistics())
                      .as("%s's statistics of %s", reader, field)
                      .isEqualTo(wanted.statistics());
                  assertThat(actual.values())
                      .as("%s's values of %s", reader, field)
                      .isEqualTo(wanted.values());
                }));
  }
}
