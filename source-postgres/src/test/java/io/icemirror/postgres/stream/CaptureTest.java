package io.icemirror.postgres.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each change in Postgres puts into the meta log, and that it costs no more than it must. */
class CaptureTest {
  @TempDir private Path folder;
  private TestDatabase database;
  private Capture capture;

  @BeforeEach
  void createDatabase() {
    database = TestPostgres.shared().createDatabase();
    database.execute(
        "CREATE SCHEMA app; CREATE TABLE app.t (id int PRIMARY KEY, v varchar(5), n numeric(6,2)); INSERT INTO app.t VALUES (1, 'a', 1)");
    capture = new Capture(database, folder, "app.*", "app2.*");
    assertThat(told(capture.catchUp())).containsExactly("TABLE_ADDED", "wanted", "snapshot 1");
  }

  @AfterEach
  void dropDatabase() throws InterruptedException {
    capture.close();
    database.close();
  }

  @Test
  void changesThatRewriteNoValueCostNoSnapshot() {
    assertThat(after("ALTER TABLE app.t ADD c int DEFAULT 7")).containsExactly("COLUMN_ADDED");
    assertThat(after("ALTER TABLE app.t RENAME v TO w")).containsExactly("COLUMN_RENAMED");
    assertThat(after("ALTER TABLE app.t ALTER w TYPE text, ALTER n TYPE numeric"))
        .containsExactly("COLUMN_RETYPED", "COLUMN_RETYPED");
    assertThat(after("VACUUM FULL app.t")).isEmpty();
    assertThat(after("ALTER TABLE app.t DROP c")).containsExactly("COLUMN_DROPPED");
    assertThat(after("ALTER TABLE app.t DROP CONSTRAINT t_pkey")).containsExactly("KEY_CHANGED");
    assertThat(after("ALTER TABLE app.t RENAME TO u")).containsExactly("TABLE_RENAMED");
    assertThat(after("ALTER SCHEMA app RENAME TO app2")).containsExactly("SCHEMA_RENAMED");
    assertThat(after("BEGIN ISOLATION LEVEL SERIALIZABLE; ALTER TABLE app2.u ADD d text; COMMIT"))
        .containsExactly("COLUMN_ADDED");
    assertThat(after("BEGIN; ALTER TABLE app2.u ADD e text; ROLLBACK")).isEmpty();
    assertThat(after("DROP TABLE app2.u")).containsExactly("dropped");
  }

  @Test
  void operationsKeepTheirPlaceAmongTheRowsOfATransaction() {
    assertThat(
            after(
                """
        BEGIN; INSERT INTO app.t VALUES (2); ALTER TABLE app.t ADD c int; INSERT INTO app.t VALUES (3), (4);
        TRUNCATE app.t; INSERT INTO app.t VALUES (5), (6), (7); COMMIT
        """))
        .containsExactly("rows 1", "COLUMN_ADDED", "rows 2", "truncate", "rows 3");
  }

  @Test
  void aRewriteCostsASnapshotOfThatTableAlone() {
    database.execute(
        "CREATE TYPE app.mood AS ENUM ('sad'); CREATE TABLE app.other AS SELECT 'sad'::app.mood m FROM generate_series(1, 3)");
    assertThat(told(capture.catchUp()).stream().distinct().toList())
        .isEqualTo(
            database.server().majorVersion() > 14
                ? List.of("TABLE_CREATED", "created", "rows 3")
                : List.of("TABLE_CREATED", "wanted", "snapshot 3"));
    assertThat(after("ALTER TABLE app.t ALTER id TYPE int USING id + 1"))
        .containsExactly("wanted", "snapshot 1");
    assertThat(after("ALTER TYPE app.mood ADD VALUE 'glad'")).isEmpty();
    assertThat(after("ALTER TYPE app.mood RENAME VALUE 'sad' TO 'blue'"))
        .containsExactly("wanted", "snapshot 3");
  }

  @Test
  void aChangeThatNoTriggerSawIsFoundInTheCatalog() {
    String trigger = "icemirror_" + database.name() + "_end";
    assertThat(
            after(
                "BEGIN; ALTER EVENT TRIGGER %1$s DISABLE; ALTER TABLE app.t ALTER id TYPE int USING id + 1; ALTER EVENT TRIGGER %1$s ENABLE ALWAYS; COMMIT"
                    .formatted(trigger)))
        .containsExactly("wanted", "snapshot 1");
  }

  @Test
  void aPartitionComesAndGoesWithoutTouchingItsSiblings() {
    database.execute(
        "CREATE TABLE app.p (id int PRIMARY KEY, v varchar(5), n numeric(6,2)) PARTITION BY LIST (id)");
    capture.catchUp();
    assertThat(
            after(
                "CREATE TABLE app.p2 PARTITION OF app.p FOR VALUES IN (2, 3); INSERT INTO app.p VALUES (2), (3)"))
        .containsExactly("created", "rows 2");
    assertThat(after("ALTER TABLE app.p ATTACH PARTITION app.t FOR VALUES IN (1)"))
        .containsExactly("dropped", "wanted", "snapshot 1");
    // Postgres 14 asks for the snapshot once more, when the table has been published by name.
    assertThat(after("ALTER TABLE app.p DETACH PARTITION app.p2").stream().distinct())
        .containsExactly("part removed", "TABLE_CREATED", "wanted", "snapshot 2");
    assertThat(after("DROP TABLE app.t")).containsExactly("part removed");
  }

  @Test
  void aLookAtTheCatalogThatRunsAheadOfTheStreamUndoesNothing() throws InterruptedException {
    database.execute("CREATE TABLE app.p (LIKE app.t) PARTITION BY LIST (id)");
    capture.catchUp();
    capture.close();
    database.execute("ALTER TABLE app.p ATTACH PARTITION app.t DEFAULT");
    // What the watcher says of a table that it still knows as one of its own.
    Notice late = Notice.lost(database.number("SELECT 'app.t'::regclass::oid"), true, true);
    database.execute(
        "SELECT icemirror_%s.announce('%s')".formatted(database.name(), Json.write(late)));
    capture = new Capture(database, folder, "app.*", "app2.*");
    assertThat(told(capture.catchUp())).containsExactly("dropped", "wanted", "snapshot 1");
  }

  @Test
  void aNewReaderGoesOnFromTheLog() throws InterruptedException {
    capture.close();
    database.execute("UPDATE app.t SET v = 'b'");
    capture = new Capture(database, folder, "app.*", "app2.*");
    assertThat(told(capture.catchUp())).containsExactly("rows 2");
  }

  private List<String> after(String sql) {
    database.execute(sql);
    return told(capture.catchUp());
  }

  private static List<String> told(List<Operation> operations) {
    return operations.stream().flatMap(CaptureTest::words).toList();
  }

  private static Stream<String> words(Operation operation) {
    if (operation instanceof Operation.Defined defined) {
      return defined.changes().stream().map(change -> change.kind().name());
    } else if (operation instanceof Operation.Changed changed) {
      return Stream.of("rows " + changed.file().rows());
    } else if (operation instanceof Operation.SnapshotDone done) {
      return Stream.of("snapshot " + done.files().stream().mapToLong(LogFile::rows).sum());
    } else if (operation instanceof Operation.Emptied emptied) {
      return Stream.of(emptied.created() ? "created" : "truncate");
    } else if (operation instanceof Operation.Ended ended) {
      return Stream.of(ended.dropped() ? "dropped" : "removed");
    } else if (operation instanceof Operation.PartRemoved) {
      return Stream.of("part removed");
    }
    return operation instanceof Operation.SnapshotWanted ? Stream.of("wanted") : Stream.empty();
  }

  @Test
  void aHelperThatFailsIsOnTheStatusBoardUntilItWorksAgain() {
    String rename = "ALTER FUNCTION icemirror_" + database.name() + ".%s RENAME TO %s";

    database.execute(rename.formatted("protect", "hidden"));
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(capture.failures())
                    .anyMatch(
                        failure ->
                            failure.loop().equals("identity guard")
                                && failure.error().contains("protect")));
    assertThat(after("INSERT INTO app.t VALUES (2)")).containsExactly("rows 1");

    database.execute(rename.formatted("hidden", "protect"));
    await().atMost(Duration.ofMinutes(1)).until(() -> capture.failures().isEmpty());
  }
}
