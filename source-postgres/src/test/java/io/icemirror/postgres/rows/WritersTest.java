package io.icemirror.postgres.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.values.Codecs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WritersTest {
  private static final TargetLimits NONE = TargetLimits.NONE;

  @TempDir static Path folder;
  private static RowCapture capture;

  @BeforeAll
  static void start() throws SQLException {
    capture = new RowCapture(folder);
  }

  @AfterAll
  static void stop() throws SQLException {
    capture.close();
  }

  /** Shows the named fields of each row, with a long value as its length. */
  private static List<String> show(RowCapture.Table table, List<LogFile> files, String names)
      throws IOException {
    return capture.read(table, files).stream()
        .map(
            row ->
                Stream.of(names.split(" "))
                    .map(name -> String.valueOf(row.getField(name)))
                    .map(text -> text.length() > 1000 ? "#" + text.length() : text)
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private static RowCapture.Table toasted(String name, String identity) throws SQLException {
    capture.execute(
        """
        CREATE TABLE public.%1$s (id int PRIMARY KEY, hidden text, n int, big text);
        ALTER TABLE public.%1$s REPLICA IDENTITY %2$s, ALTER big SET STORAGE EXTERNAL;
        INSERT INTO public.%1$s VALUES (1, 'secret', 10, repeat('x', 9000));
        UPDATE public.%1$s SET n = 11;
        UPDATE public.%1$s SET id = 2;
        UPDATE public.%1$s SET big = NULL;
        DELETE FROM public.%1$s"""
            .formatted(name, identity));
    return capture.describe(name, NONE);
  }

  @Test
  void wholeOldRowsSupplyUnchangedValues() throws Exception {
    RowCapture.Table table = toasted("whole", "FULL");
    List<LogFile> files = capture.stream(table, NONE);
    assertThat(show(table, files, "_change_type _is_update id n big _unchanged"))
        .containsExactly(
            "I false 1 10 #9000 null",
            "D false 1 10 #9000 null",
            "I true 1 11 #9000 null",
            "D false 1 11 #9000 null",
            "I true 2 11 #9000 null",
            "D false 2 11 #9000 null",
            "I true 2 11 null null",
            "D false 2 11 null null");
    assertThat(files.get(0).unchanged()).isEmpty();
    assertThat(files.get(0).deletes()).isEqualTo(4);
  }

  @Test
  void withoutOldRowsADeleteHoldsTheKeyAndUnchangedValuesAreNamed() throws Exception {
    RowCapture.Table table = toasted("keyed", "DEFAULT");
    List<LogFile> files = capture.stream(table, NONE);
    assertThat(show(table, files, "_change_type id n big _unchanged"))
        .containsExactly(
            "I 1 10 #9000 null",
            "D 1 null null null",
            "I 1 11 null ,106,",
            "D 1 null null null",
            "I 2 11 null ,106,",
            "D 2 null null null",
            "I 2 11 null null",
            "D 2 null null null");
    assertThat(files.get(0).unchanged()).containsExactly(106);
  }

  @Test
  void aKeyStoredOutOfLineComesFromTheOldTuple() throws Exception {
    capture.execute(
        """
        CREATE TABLE public.long_key (k text PRIMARY KEY, n int);
        ALTER TABLE public.long_key ALTER k SET STORAGE EXTERNAL;
        INSERT INTO public.long_key VALUES (repeat('k', 2500), 1);
        UPDATE public.long_key SET n = 2""");
    RowCapture.Table table = capture.describe("long_key", NONE);
    assertThat(show(table, capture.stream(table, NONE), "_change_type k n _unchanged"))
        .containsExactly("I #2500 1 null", "D #2500 null null", "I #2500 2 null");
  }

  @Test
  void rowsCarryTheirTransaction() throws Exception {
    capture.execute("CREATE TABLE public.stamped (id int PRIMARY KEY, at timestamptz)");
    capture.execute("INSERT INTO public.stamped VALUES (1)");
    List<String> update =
        capture
            .query(
                "UPDATE public.stamped SET at = now() RETURNING xmin, pg_current_wal_insert_lsn() - '0/0'")
            .get(0);
    RowCapture.Table table = capture.describe("stamped", NONE);
    List<LogFile> files = capture.stream(table, NONE);
    List<Record> rows = capture.read(table, files);
    Record updated = rows.get(2);
    long afterUpdate = Long.parseLong(update.get(1));

    assertThat(updated.getField("_xid")).isEqualTo(Long.parseLong(update.get(0)));
    assertThat(updated.getField("_lsn")).isEqualTo(rows.get(1).getField("_lsn"));
    assertThat((Long) updated.getField("_lsn")).isLessThan(afterUpdate);
    assertThat((Long) updated.getField("_commit_lsn")).isGreaterThanOrEqualTo(afterUpdate);
    OffsetDateTime began = (OffsetDateTime) updated.getField("at");
    assertThat((OffsetDateTime) updated.getField("_commit_time"))
        .isBetween(began.minusHours(1), began.plusHours(1));
    assertThat(files.get(0).firstCommitLsn()).isEqualTo(rows.get(0).getField("_commit_lsn"));
    assertThat(files.get(0).lastCommitLsn()).isEqualTo(updated.getField("_commit_lsn"));
  }

  @Test
  void aLongNumberInADocumentIsUnfitWhereTheTargetWouldRoundIt() throws Exception {
    TargetLimits limits = new TargetLimits(37, 60, 2, false, false, Set.of(), Set.of());
    String long39 = "1".repeat(39);
    capture.execute(
        """
        CREATE TABLE public.limited (j jsonb);
        INSERT INTO public.limited VALUES ('["\\"%1$s", 1.50]'), ('[%1$s]')"""
            .formatted(long39));
    RowCapture.Table table = capture.describe("limited", limits);
    for (List<LogFile> files :
        List.of(capture.copy(table, limits), capture.stream(table, limits))) {
      assertThat(show(table, files, "j _unfit"))
          .containsExactly(
              "[\"\\\"%s\", 1.50] null".formatted(long39),
              "[%1$s] {\"j\":\"[%1$s]\"}".formatted(long39));
    }
    assertThat(capture.describeExactly("limited", limits).layout().shape().columns().get(0).type())
        .hasToString("string");
  }

  @Test
  void aValueBeyondTheTargetsSizeIsRefusedByItsColumnsName() throws Exception {
    TargetLimits limits = new TargetLimits(37, 60, 2, false, false, Set.of(), Set.of());
    capture.execute(
        "CREATE TABLE public.sized (photo bytea); INSERT INTO public.sized VALUES ('ab')");
    RowCapture.Table table = capture.describe("sized", limits);
    assertThat(capture.copy(table, limits)).hasSize(1);

    capture.execute("INSERT INTO public.sized VALUES ('abc')");
    assertThatThrownBy(() -> capture.copy(table, limits))
        .isInstanceOf(RowTooLargeException.class)
        .hasMessageContainingAll("column photo", "the target holds at most");
  }

  @Test
  void tablesMayHaveNoRowsNoColumnsOrTheMostColumns() throws Exception {
    capture.execute("CREATE TABLE public.bare ()");
    RowCapture.Table bare = capture.describe("bare", NONE);
    assertThat(capture.copy(bare, NONE)).isEmpty();
    capture.execute("INSERT INTO public.bare SELECT FROM generate_series(1, 2)");
    assertThat(show(bare, capture.copy(bare, NONE), "_change_type")).containsExactly("S", "S");
    assertThat(show(bare, capture.stream(bare, NONE), "_change_type")).containsExactly("I", "I");

    capture.execute(
        IntStream.rangeClosed(1, 1600)
            .mapToObj(i -> "v" + i + " inet")
            .collect(Collectors.joining(", ", "CREATE TABLE public.wide (", ")")));
    capture.execute("INSERT INTO public.wide (v1600) VALUES ('192.0.2.1')");
    RowCapture.Table wide = capture.describe("wide", NONE);
    for (List<LogFile> files : List.of(capture.copy(wide, NONE), capture.stream(wide, NONE))) {
      assertThat(show(wide, files, "v1 v1600")).containsExactly("null 192.0.2.1");
    }
  }

  @Test
  void shortOfMemoryItEndsFilesEarlyAndKeepsEachTablesOrder() throws Exception {
    List<RowCapture.Table> tables = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      capture.execute("CREATE TABLE public.many" + i + " (n int, pad text)");
      tables.add(capture.describe("many" + i, NONE));
    }
    capture.execute(
        """
        DO $$ BEGIN FOR n IN 0..299 LOOP
          EXECUTE format('INSERT INTO public.many%s VALUES (%s, repeat(''x'', 500))', n % 3, n / 3);
        END LOOP; END $$""");
    try (ChangeWriter writer =
        new ChangeWriter(capture.lake(), 1, new Codecs(NONE, null), 80_000)) {
      capture.stream(tables, writer);
      List<Operation.Changed> changed = writer.flush();
      for (RowCapture.Table table : tables) {
        List<LogFile> files =
            changed.stream()
                .filter(each -> each.table() == table.layout().table())
                .map(Operation.Changed::file)
                .toList();
        assertThat(files).hasSizeGreaterThan(1);
        assertThat(show(table, files, "n"))
            .isEqualTo(IntStream.range(0, 100).mapToObj(Integer::toString).toList());
      }
      assertThat(writer.rows()).isEqualTo(300);
      assertThat(writer.flush()).isEmpty();
    }
  }

  @Test
  void closingDeletesFilesThatWereNotHandedOver() throws Exception {
    capture.execute("CREATE TABLE public.abandoned AS SELECT generate_series(1, 3) AS n");
    RowCapture.Table table = capture.describe("abandoned", NONE);
    Path data = folder.resolve("data/" + table.layout().table());
    try (ChangeWriter writer = new ChangeWriter(capture.lake(), 1, new Codecs(NONE, null), 1)) {
      capture.stream(List.of(table), writer);
      assertThat(data).isNotEmptyDirectory();
    }
    assertThat(data).isEmptyDirectory();
  }

  @Test
  void filesThatEndTogetherKeepTheirOwnRows() throws Exception {
    List<RowCapture.Table> tables = filledTables("together", 40);
    try (ChangeWriter writer = new ChangeWriter(capture.lake(), 1, new Codecs(NONE, null))) {
      capture.stream(tables, writer);
      List<Operation.Changed> changed = writer.flush();
      assertThat(changed).hasSameSizeAs(tables);
      for (int i = 0; i < tables.size(); i++) {
        assertThat(show(tables.get(i), List.of(changed.get(i).file()), "n"))
            .isEqualTo(IntStream.range(i, i + 2000).mapToObj(Integer::toString).toList());
      }
    }
  }

  @Test
  void ifOneFileCannotEndNoneIsLeft() throws Exception {
    List<RowCapture.Table> tables = filledTables("blocked", 4);
    List<Path> folders =
        tables.stream().map(table -> folder.resolve("data/" + table.layout().table())).toList();
    Files.createDirectories(folder.resolve("data"));
    Files.createFile(folders.get(1));
    try (ChangeWriter writer = new ChangeWriter(capture.lake(), 1, new Codecs(NONE, null))) {
      capture.stream(tables, writer);
      assertThatThrownBy(writer::flush).hasMessageContaining("Check that log.location is writable");
      assertThat(folders.get(3)).isNotEmptyDirectory();
    }
    assertThat(List.of(0, 2, 3)).allSatisfy(i -> assertThat(folders.get(i)).isEmptyDirectory());
  }

  /** Makes tables, and inserts into each 2,000 numbers that start with its own. */
  private static List<RowCapture.Table> filledTables(String prefix, int count) throws Exception {
    List<RowCapture.Table> tables = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      capture.execute("CREATE TABLE public." + prefix + i + " (n int)");
      tables.add(capture.describe(prefix + i, NONE));
    }
    for (int i = 0; i < count; i++) {
      capture.execute(
          "INSERT INTO public.%s%d SELECT generate_series(%2$d, %2$d + 1999)".formatted(prefix, i));
    }
    return tables;
  }

  @Test
  void aRowOfAnotherShapeIsNeverMisread() throws Exception {
    capture.execute("CREATE TABLE public.altered (n int)");
    RowCapture.Table table = capture.describe("altered", NONE);
    capture.execute("ALTER TABLE public.altered ADD m int; INSERT INTO public.altered VALUES (1)");
    assertThatThrownBy(() -> capture.stream(table, NONE))
        .hasMessage("A row has 2 columns, but its relation has 1");
  }
}
