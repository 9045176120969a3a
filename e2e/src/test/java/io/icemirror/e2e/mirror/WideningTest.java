package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableName;
import io.icemirror.e2e.harness.TestMirror;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A column is widened for a value that it cannot hold, and that costs no snapshot. */
class WideningTest {
  private final TestMirror mirror = new TestMirror();

  @AfterEach
  void close() {
    mirror.close();
  }

  private List<String> types(String table) {
    return mirror.query(
        "SELECT data_type FROM duckdb_columns() WHERE table_name = '%s' ORDER BY column_index"
            .formatted(table));
  }

  @Test
  void aNumericFollowsItsValuesThroughRestartsAndItsHistoryStaysExact() {
    mirror.write(
        """
        CREATE TABLE app.t (id numeric PRIMARY KEY, third numeric, wei numeric(78,0), mixed numeric, list numeric[]);
        INSERT INTO app.t VALUES (1, 2.50, 1, 1e25, '{1.5}');
        """);
    mirror.startAndCatchUp();
    long copied = mirror.state().position();
    mirror.stop();
    mirror.write(
        """
        INSERT INTO app.t VALUES (1.000000000000000001, 1 / 3.0, 1e37, 1e30, '{1e-12,NULL}');
        UPDATE app.t SET third = 7 WHERE id = 1;
        """);
    mirror.start();
    mirror.assertMirrored();
    assertThat(types("t"))
        .containsExactly(
            "DECIMAL(38,18)",
            "DECIMAL(38,20)",
            "DECIMAL(38,0)",
            "DECIMAL(38,7)",
            "DECIMAL(38,12)[]");

    mirror.write(
        "UPDATE app.t SET third = 1e18, wei = 2::numeric ^ 256 - 1, mixed = 1e-8, list = '{{2.50}}' WHERE id = 1;");
    mirror.assertMirrored();
    assertThat(types("t"))
        .containsExactly("DECIMAL(38,18)", "VARCHAR", "VARCHAR", "VARCHAR", "VARCHAR");
    assertThat(
            mirror.query(
                "SELECT third, list FROM app.\"t$changes\" WHERE _change_type <> 'D' ORDER BY _lsn"))
        .containsExactly(
            "2.5|{1.5}",
            "0.33333333333333333333|{0.000000000001,NULL}",
            "7|{1.5}",
            "1000000000000000000|{{2.5}}");
    assertThat(mirror.copiedSince(copied)).isEmpty();
  }

  @Test
  void rowsFromBeforeAWideningAreFoundWithoutAKeyOrWithOnlyTheKey() {
    mirror
        .keepIdentity()
        .write(
            """
        CREATE TABLE app.bag (n numeric(6,2), at timestamptz, tags char(3)[], span interval, doc json, cash money[]);
        INSERT INTO app.bag SELECT 1.5, '0044-03-15 12:00 BC', '{a,"b c",""}', '-1 mon +2 days', '{"a": 1}', '{-1234.5}'
          FROM generate_series(1, 3);
        CREATE TABLE app.edges (edge numeric PRIMARY KEY, n int);
        INSERT INTO app.edges VALUES (1.50, 1), (2, 2);
        """);
    mirror.startAndCatchUp();
    long copied = mirror.state().position();
    mirror.write(
        """
        BEGIN;
        DELETE FROM app.bag WHERE ctid = '(0,1)';
        INSERT INTO app.bag VALUES ('NaN', '294276-01-01', '[0:0]={x}', '1 day', '"\\ud800"', '{{1}}');
        DELETE FROM app.bag WHERE ctid = '(0,2)';
        UPDATE app.edges SET n = 3 WHERE edge = 2;
        INSERT INTO app.edges VALUES ('NaN', 4);
        DELETE FROM app.edges WHERE edge = 1.5;
        COMMIT;
        """);
    mirror.assertMirrored();
    assertThat(types("bag"))
        .containsExactly("VARCHAR", "VARCHAR", "VARCHAR", "INTERVAL", "VARCHAR", "VARCHAR");
    assertThat(mirror.copiedSince(copied)).isEmpty();
  }

  /** The rate makes several ranges of the table, and each needs what no other does. */
  @Test
  void aCopyGoesOnWhileItsOwnValuesAndTheStreamsWidenItsColumns() {
    mirror.write(
        """
        CREATE TABLE app.t (id int PRIMARY KEY, a numeric, b numeric, c numeric(9,2), pad char(900) DEFAULT '');
        INSERT INTO app.t SELECT i, CASE i WHEN 1 THEN 1e25 WHEN 12000 THEN 1e-20 ELSE i END,
          CASE i WHEN 6000 THEN 1e-15 ELSE 1 END, CASE i WHEN 11000 THEN 'NaN'::numeric ELSE 2 END
          FROM generate_series(1, 12000) i;
        """);
    mirror.limitSnapshots(4, 3_000_000).start();
    mirror.until(
        "a snapshot is wanted",
        () -> !mirror.operations(Operation.SnapshotWanted.class, 0).isEmpty());
    mirror.write("UPDATE app.t SET b = 1 / 3.0 WHERE id = 2;");
    mirror.assertMirrored();
    assertThat(types("t"))
        .containsExactly("INTEGER", "VARCHAR", "DECIMAL(38,20)", "VARCHAR", "VARCHAR");
    assertThat(mirror.operations(Operation.SnapshotWanted.class, 0)).hasSize(1);
  }

  @Test
  void schemaChangesKeepWhatTheValuesHaveNeeded() {
    mirror.write(
        "CREATE TABLE app.t (id int PRIMARY KEY, n numeric(30,2)); INSERT INTO app.t VALUES (1, 1e27);");
    mirror.startAndCatchUp();
    long copied = mirror.state().position();
    mirror.write(
        """
        ALTER TABLE app.t ALTER n TYPE numeric, ADD rate numeric DEFAULT 1 / 3.0, ADD until date DEFAULT 'infinity';
        INSERT INTO app.t VALUES (2, 1e-10);
        """);
    mirror.assertMirrored();
    assertThat(types("t")).containsExactly("INTEGER", "DECIMAL(38,10)", "DECIMAL(38,20)", "DATE");

    mirror.write("ALTER TABLE app.t RENAME n TO m; INSERT INTO app.t VALUES (3, 1e-11);");
    mirror.assertMirrored();
    assertThat(types("t")).containsExactly("INTEGER", "VARCHAR", "DECIMAL(38,20)", "DATE");
    assertThat(mirror.copiedSince(copied)).isEmpty();
  }

  @Test
  void aLargeRowWidensToo() {
    mirror.write(
        "CREATE TABLE app.t (id int PRIMARY KEY, grid int[], n numeric); INSERT INTO app.t VALUES (1, '{1}', 1);");
    mirror.startAndCatchUp();
    mirror.write("INSERT INTO app.t VALUES (2, array_fill(1234567, ARRAY[1000, 600]), 1e-30);");
    mirror.assertMirrored();
    assertThat(types("t")).containsExactly("INTEGER", "VARCHAR", "DECIMAL(38,30)");
  }

  @Test
  void aListOfFloatsIsCopiedAgainWhenItBecomesText() {
    mirror.write(
        "CREATE TABLE app.t (v float8[]); INSERT INTO app.t VALUES ('{100,1e23}'), ('{100,1e23}');");
    mirror.startAndCatchUp();
    long copied = mirror.state().position();
    mirror.write("INSERT INTO app.t VALUES ('{{1}}'); DELETE FROM app.t WHERE ctid = '(0,1)';");
    mirror.assertMirrored();
    assertThat(mirror.copiedSince(copied)).containsExactly(new TableName("app", "t"));
  }
}
