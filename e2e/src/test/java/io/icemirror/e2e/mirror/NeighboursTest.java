package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.icemirror.core.model.Operation;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Secret;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.postgres.PostgresAdmin;
import io.icemirror.testkit.postgres.Programs;
import io.icemirror.testkit.postgres.Sql;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The database's other users lose nothing through the mirror, and gain nothing. */
class NeighboursTest {
  private final TestMirror mirror = new TestMirror();
  private final TestDatabase database = mirror.database();
  private final int version = database.server().majorVersion();

  @AfterEach
  void close() {
    mirror.close();
  }

  private String identities() {
    return database.value(
        "SELECT string_agg(relreplident::text, '' ORDER BY relname) FROM pg_class WHERE relnamespace = 'app'::regnamespace AND relkind = 'r'");
  }

  private void setup() {
    try (PostgresAdmin admin = mirror.admin()) {
      admin.setup();
    }
  }

  private void drop() {
    mirror.stop();
    mirror.until("the slot is free", () -> !mirror.slotActive());
    try (PostgresAdmin admin = mirror.admin()) {
      admin.drop(Clock.SYSTEM);
    }
  }

  private String createRole(String attributes) {
    String role = "role_" + mirror.name();
    mirror.write("CREATE ROLE " + role + " LOGIN PASSWORD 'secret' " + attributes);
    return role;
  }

  private String tool(String name) {
    assumeTrue(database.server().tool(name).isPresent(), "these binaries have no " + name);
    return database.server().tool(name).orElseThrow().toString();
  }

  private void restore(String dump, String section) {
    Programs.run(
        new ProcessBuilder(
            tool("pg_restore"), "--exit-on-error", section, "-d", database.url(), dump));
  }

  @Test
  void anIdentityIsGivenBackInTheTransactionThatPublishesAColumnList() {
    assumeTrue(version > 14);
    mirror.write(
        """
        CREATE TABLE app.a (id int PRIMARY KEY, v int, w int); CREATE TABLE app.b (id int NOT NULL UNIQUE, v int, w int);
        ALTER TABLE app.b REPLICA IDENTITY USING INDEX b_id_key;
        INSERT INTO app.a VALUES (1); INSERT INTO app.b VALUES (1)
        """);
    mirror.startAndCatchUp();
    assertThat(identities()).isEqualTo("ff");
    mirror.write(
        """
        ALTER INDEX app.b_id_key RENAME TO b_key; REINDEX INDEX CONCURRENTLY app.b_key;
        BEGIN; CREATE PUBLICATION partner FOR TABLE app.a (id, v), app.b (id, v);
        UPDATE app.a SET v = 1; UPDATE app.b SET v = 1; COMMIT
        """);
    mirror.assertMirrored();
    assertThat(identities()).isEqualTo("di");
    mirror.write("DROP PUBLICATION partner; UPDATE app.a SET v = 2");
    mirror.assertMirrored();
    assertThat(identities()).isEqualTo("ff");
  }

  @Test
  void aColumnListWaitsForAReaderRatherThanFailUpdates() throws Exception {
    assumeTrue(version > 14);
    mirror.write(
        "CREATE TABLE app.t (id int PRIMARY KEY, v int, w int); INSERT INTO app.t VALUES (1)");
    setup();
    try (Connection report = database.connect()) {
      Sql.execute(report, "BEGIN; TABLE app.t");
      CompletableFuture<Void> dba =
          CompletableFuture.runAsync(
              () -> database.execute("CREATE PUBLICATION partner FOR TABLE app.t (id, v)"));
      mirror.until(
          "the command rests between two tries",
          () ->
              database.number(
                      "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()")
                  > 0);
      mirror.write("UPDATE app.t SET w = 1");
      Sql.execute(report, "COMMIT");
      dba.get();
    }
    mirror.write("UPDATE app.t SET w = 2");
    assertThat(identities()).isEqualTo("d");
  }

  @Test
  void aKeylessTableThatCannotBeAlteredYetCanBeUpdatedWhenItMovesIn() {
    mirror.write(
        "CREATE TABLE app.a (id int PRIMARY KEY); INSERT INTO app.a VALUES (1); CREATE TABLE public.b (id int REFERENCES app.a INITIALLY DEFERRED)");
    mirror.startAndCatchUp();
    mirror.write(
        "BEGIN; INSERT INTO public.b VALUES (1); ALTER TABLE public.b SET SCHEMA app; UPDATE app.b SET id = 1; COMMIT");
    mirror.assertMirrored();
  }

  @Test
  void storedGeneratedColumnsNeverFailAnUpdate() {
    assumeTrue(version >= 18);
    mirror.write(
        "CREATE TABLE app.t (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED); INSERT INTO app.t VALUES (1, 1)");
    mirror.startAndCatchUp();
    mirror.write(
        "CREATE PUBLICATION theirs FOR ALL TABLES; UPDATE app.t SET n = 2; DROP PUBLICATION theirs");
    mirror.assertMirrored();
    // As pg_upgrade leaves our own.
    mirror.write(
        "ALTER PUBLICATION "
            + mirror.slot()
            + " SET (publish_generated_columns = none); UPDATE app.t SET n = 3");
    mirror.assertMirrored();
  }

  @Test
  void aSubscriptionKeepsTheIndexThatItFindsRowsBy() {
    assumeTrue(database.server().isLocal());
    String table =
        "CREATE TABLE app.t (id int NOT NULL UNIQUE, v int); ALTER TABLE app.t REPLICA IDENTITY USING INDEX t_id_key;";
    try (TestDatabase upstream = database.server().createDatabase()) {
      upstream.execute(
          "CREATE SCHEMA app;"
              + table
              + "INSERT INTO app.t VALUES (1, 1); CREATE PUBLICATION up FOR TABLE app.t",
          "SELECT pg_create_logical_replication_slot('" + upstream.name() + "', 'pgoutput')");
      mirror.write(table);
      mirror.startAndCatchUp();
      mirror.write(
          "CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION up WITH (create_slot = false)"
              .formatted(upstream.name(), upstream.url()));
      try {
        assertThat(identities()).isEqualTo("i");
        mirror.until(
            "the subscription has copied",
            () -> database.number("SELECT count(*) FROM app.t") == 1);
        upstream.execute("UPDATE app.t SET v = 2");
        mirror.until("the subscription applies", () -> database.number("SELECT v FROM app.t") == 2);
        mirror.assertMirrored();
      } finally {
        database.execute("DROP SUBSCRIPTION " + upstream.name());
      }
    }
  }

  @Test
  void dropGivesBackEveryIdentityThatAnotherPublicationCanDoWithout() {
    mirror.write(
        """
        CREATE TABLE app.a (id int PRIMARY KEY); CREATE TABLE app.b (id int NOT NULL UNIQUE); CREATE TABLE app.c (id int);
        CREATE TABLE app.d (id int PRIMARY KEY); CREATE TABLE app.e (id int); CREATE TABLE app.f (id int);
        ALTER TABLE app.b REPLICA IDENTITY USING INDEX b_id_key; ALTER TABLE app.d REPLICA IDENTITY NOTHING;
        ALTER TABLE app.e REPLICA IDENTITY FULL
        """);
    setup();
    mirror.write(
        "CREATE PUBLICATION theirs FOR TABLE app.a, app.b, app.f; CREATE PUBLICATION inserts FOR TABLE app.c WITH (publish = 'insert')");
    drop();
    assertThat(identities()).isEqualTo("didnff");
  }

  @Test
  void aTableThatIsPublishedByNameCanBeMadeUnlogged() {
    mirror.write("CREATE TABLE app.t AS SELECT 1 AS n");
    mirror.tables("app.t").startAndCatchUp();
    mirror.write(
        "ALTER TABLE app.t SET UNLOGGED; INSERT INTO app.t VALUES (2); ALTER TABLE app.t SET LOGGED");
    mirror.assertMirrored();
  }

  @Test
  void theOwnerCanStillDump() {
    String role = createRole("");
    mirror.write(
        "ALTER DATABASE %s OWNER TO %s; ALTER SCHEMA app OWNER TO %2$s; SET ROLE %2$s; CREATE TABLE app.t (id int)"
            .formatted(mirror.name(), role));
    setup();
    Programs.run(
        new ProcessBuilder(
            tool("pg_dump"),
            "-f",
            mirror.folder().resolve("dump").toString(),
            database.url(role, "secret")));
    assertThat(mirror.folder().resolve("dump")).content().contains("CREATE TABLE app.t");
  }

  @Test
  void theTargetOutlastsADumpAndRestoreUnderARunningJob() {
    mirror.write("CREATE TABLE app.t AS SELECT 1 AS n; CREATE TABLE app.late AS SELECT 1 AS n");
    mirror.startAndCatchUp();
    long since = mirror.state().position();
    String dump = mirror.folder().resolve("dump").toString();
    Programs.run(
        new ProcessBuilder(tool("pg_dump"), "-Fc", "-T", "app.late", "-f", dump, database.url()));
    TestDatabase postgres = database.server().database("postgres");
    postgres.execute("ALTER DATABASE " + mirror.name() + " ALLOW_CONNECTIONS false");
    mirror.until(
        "the job's sessions have ended",
        () ->
            postgres.number(
                    "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = '"
                        + mirror.name()
                        + "'")
                == 0);
    postgres.execute(
        "DROP DATABASE " + mirror.name() + " WITH (FORCE)", "CREATE DATABASE " + mirror.name());
    mirror.until(
        "the job waits for the restore",
        () -> mirror.captureError().contains("waits for them to be restored"));

    restore(dump, "--section=pre-data");
    mirror.until(
        "the job waits for the rest", () -> mirror.captureError().contains("only in part"));
    restore(dump, "--section=post-data");
    mirror.until(
        "the job waits for the rows",
        () -> mirror.captureError().contains("waits for them to be restored"));
    restore(dump, "--section=data");
    mirror.assertMirrored();
    mirror.write("CREATE TABLE app.late AS SELECT 2 AS n");
    mirror.assertMirrored();
    assertThat(mirror.operations(Operation.Ended.class, since)).noneMatch(Operation.Ended::dropped);
    assertThat(mirror.state().tables()).as("no table was made anew").hasSize(2);
    drop();
    assertThat(identities()).isEqualTo("dd");
  }

  @Test
  void aSuperuserTakesOverNothingThatALesserRoleHasPrepared() {
    String role = createRole("REPLICATION");
    mirror.write(
        "GRANT CREATE ON DATABASE %s TO %s; ALTER SCHEMA app OWNER TO %2$s; SET ROLE %2$s; CREATE TABLE app.t (id int PRIMARY KEY)"
            .formatted(mirror.name(), role));
    mirror.url(Secret.literal(database.url(role, "secret")));
    setup();
    mirror.write(
        """
        SET ROLE %s;
        CREATE TABLE app.callers (name text);
        CREATE FUNCTION app.note() RETURNS uuid LANGUAGE sql AS 'INSERT INTO app.callers VALUES (current_user) RETURNING gen_random_uuid()';
        ALTER TABLE %s.notices ALTER id SET DEFAULT app.note();
        """
            .formatted(role, mirror.slot()));
    mirror.url(Secret.literal(database.url())).startAndCatchUp();
    mirror.write("ALTER TABLE app.t ADD n int");
    assertThat(database.rows("TABLE app.callers")).isEmpty();
    assertThat(
            database.rows(
                "SELECT DISTINCT proowner::regrole FROM pg_proc WHERE pronamespace = '"
                    + mirror.slot()
                    + "'::regnamespace"))
        .containsExactly(List.of(TestPostgres.USER));
    drop();
    assertThat(identities()).isEqualTo("dd");
  }

  @Test
  void aStrangersRowsInOurTablesChangeNothing() {
    String role = createRole("IN ROLE pg_write_all_data, pg_read_all_data");
    mirror.write("CREATE TABLE app.t AS SELECT 1 AS n");
    mirror.startAndCatchUp();
    long since = mirror.state().position();
    mirror.write(
        """
        INSERT INTO %1$s.notices (notice) SELECT jsonb_build_object('dropped', ARRAY['app.t'::regclass::int8]);
        BEGIN; INSERT INTO %1$s.notices (notice) VALUES ('"nonsense"'); DELETE FROM %1$s.notices; COMMIT;
        SET ROLE %2$s;
        BEGIN; INSERT INTO %1$s.notices (notice) SELECT jsonb_build_object('dropped', ARRAY['app.t'::regclass::int8]);
        DELETE FROM %1$s.notices; COMMIT;
        UPDATE %1$s.witness SET log_id = 'mine'; DELETE FROM %1$s.identities; INSERT INTO app.t VALUES (2)
        """
            .formatted(mirror.slot(), role));
    mirror.assertMirrored();
    assertThat(mirror.operations(Operation.Ended.class, since)).isEmpty();
    assertThat(mirror.copiedSince(since)).isEmpty();
    drop();
    assertThat(identities()).isEqualTo("d");
  }
}
