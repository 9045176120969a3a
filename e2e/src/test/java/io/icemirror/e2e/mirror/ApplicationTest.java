package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Clock;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.postgres.PostgresAdmin;
import io.icemirror.testkit.postgres.Programs;
import io.icemirror.testkit.postgres.Sql;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.workload.Bank;
import io.icemirror.testkit.workload.Load;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nothing that the mirror installs or does may fail or hold up the application. */
class ApplicationTest {
  private final TestMirror mirror = new TestMirror();
  private final TestDatabase database = mirror.database();

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void concurrentDdlNeverFails() {
    mirror.startAndCatchUp();
    List<Load> loads = new ArrayList<>();
    for (String isolation : List.of("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")) {
      String table = "app.t" + loads.size();
      AtomicInteger round = new AtomicInteger();
      loads.add(
          new Load(
              database,
              Duration.ofMillis(20),
              session -> {
                for (String statement :
                    """
                    BEGIN ISOLATION LEVEL %2$s; DROP TABLE IF EXISTS %1$s; CREATE TABLE %1$s (n int);
                    INSERT INTO %1$s VALUES (%3$d); ALTER TABLE %1$s ADD m int DEFAULT 1; COMMIT;
                    UPDATE %1$s SET m = 2; ALTER TABLE %1$s ALTER n TYPE bigint"""
                        .formatted(table, isolation, round.incrementAndGet())
                        .split(";")) {
                  Sql.execute(session, statement);
                }
              }));
    }
    try {
      mirror.until(
          "each session has run", () -> loads.stream().allMatch(load -> load.rounds() > 15));
    } finally {
      loads.forEach(Load::close);
    }
    mirror.assertMirrored();
  }

  @Test
  void ddlUnderAnOldSnapshotDoesNotUndoNewerDdl() throws SQLException {
    mirror.write(
        "CREATE TABLE app.t (id int PRIMARY KEY, a text, b text); INSERT INTO app.t VALUES (1, 'a', 'b')");
    mirror.startAndCatchUp();
    try (Connection old = database.connect()) {
      Sql.execute(old, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      mirror.write(
          """
          ALTER TABLE app.t ADD newer int DEFAULT 5;
          ALTER TABLE app.t RENAME a TO renamed;
          ALTER TABLE app.t DROP b;
          INSERT INTO app.t VALUES (2, 'x', 6);
          """);
      Sql.execute(
          old,
          "ALTER TABLE app.t ADD older int DEFAULT 7; INSERT INTO app.t VALUES (3, 'y', 8, 9); COMMIT");
    }
    mirror.write("UPDATE app.t SET newer = 0 WHERE id = 2");
    mirror.assertMirrored();
  }

  @Test
  void aFaultInsideOurTriggerCostsASnapshotAndNotTheStatement() {
    mirror.write(
        "CREATE TABLE app.t (id int PRIMARY KEY, n int); INSERT INTO app.t VALUES (1, 1), (2, 2)");
    mirror.startAndCatchUp();
    long before = mirror.state().position();
    mirror.write(
        """
        BEGIN;
        ALTER FUNCTION %1$s.describe RENAME TO broken;
        ALTER TABLE app.t ALTER n TYPE int USING n * 10, ADD m int DEFAULT 3;
        UPDATE app.t SET m = 4 WHERE id = 1;
        ALTER FUNCTION %1$s.broken RENAME TO describe;
        COMMIT;
        """
            .formatted(mirror.slot()));
    mirror.assertMirrored();
    assertThat(mirror.copiedSince(before)).containsExactly(new TableName("app", "t"));

    // Now the trigger cannot even say that it failed.
    mirror.write(
        """
        BEGIN;
        ALTER FUNCTION %1$s.announce RENAME TO broken;
        ALTER TABLE app.t ALTER n TYPE int USING n * 10;
        CREATE TABLE app.unannounced AS SELECT 1 AS n;
        UPDATE app.unannounced SET n = 2;
        ALTER FUNCTION %1$s.broken RENAME TO announce;
        COMMIT;
        """
            .formatted(mirror.slot()));
    mirror.assertMirrored();
  }

  @Test
  void aDumpOfAMirroredDatabaseRestoresAndWorks() {
    TestPostgres server = database.server();
    assumeTrue(server.tool("pg_dump").isPresent(), "these binaries have no pg_dump");
    Bank bank = Bank.open(database, "app", 10);
    mirror.startAndCatchUp();
    bank.transfer(5);
    String dump = mirror.folder().resolve("dump").toString();
    Programs.run(
        new ProcessBuilder(
            server.tool("pg_dump").orElseThrow().toString(), "-Fc", "-f", dump, database.url()));
    String restore = server.tool("pg_restore").orElseThrow().toString();
    try (TestDatabase copy = server.createDatabase()) {
      Programs.run(new ProcessBuilder(restore, "--exit-on-error", "-d", copy.url(), dump));
      bank.on(copy).transfer(5);
      copy.execute("CREATE TABLE app.later AS SELECT 1 AS n", "UPDATE app.later SET n = 2");
      assertThat(bank.on(copy).transfers()).isEqualTo(10);
    }
    bank.transfer(5);
    Programs.run(
        new ProcessBuilder(
            restore,
            "--exit-on-error",
            "--clean",
            "--no-publications",
            "-n",
            "app",
            "-d",
            database.url(),
            dump));
    bank.transfer(1);
    mirror.assertMirrored();
  }

  @Test
  void aSnapshotGivesWayToAnAlter() {
    mirror.write("CREATE TABLE app.big AS SELECT i, md5(i::text) FROM generate_series(1, 50000) i");
    // At this rate the copy would take hours.
    mirror.limitSnapshots(1, 100).start();
    mirror.until(
        "the snapshot holds its lock",
        () ->
            database.number(
                    "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)"
                        + " WHERE relation = 'app.big'::regclass AND query LIKE 'COPY%'")
                > 0);
    database.execute("SET lock_timeout = '60s'", "ALTER TABLE app.big ADD n int DEFAULT 1");
    mirror.stop();
    mirror.limitSnapshots(1, 0).start();
    mirror.assertMirrored();
  }

  @Test
  void dropLeavesTheSourceAsItWas() {
    Bank bank = Bank.open(database, "app", 10);
    String inventory =
        """
        SELECT nspname::text FROM pg_namespace WHERE nspname !~ '^pg_' UNION ALL SELECT evtname FROM pg_event_trigger
        UNION ALL SELECT pubname FROM pg_publication
        UNION ALL SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
        UNION ALL SELECT concat(relname, relreplident) FROM pg_class WHERE relnamespace = 'app'::regnamespace
        ORDER BY 1""";
    List<List<String>> before = database.rows(inventory);
    mirror.startAndCatchUp();
    assertThat(database.rows(inventory)).isNotEqualTo(before);
    mirror.stop();
    mirror.until("the slot is free", () -> !mirror.slotActive());
    try (PostgresAdmin admin = mirror.admin()) {
      admin.drop(Clock.SYSTEM);
    }
    assertThat(database.rows(inventory)).isEqualTo(before);
    bank.transfer(1);
  }
}
