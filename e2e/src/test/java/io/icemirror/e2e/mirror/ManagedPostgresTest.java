package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.icemirror.core.model.Finding;
import io.icemirror.core.runtime.Secret;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.postgres.PostgresAdmin;
import io.icemirror.testkit.postgres.TestCertificate;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.workload.Bank;
import io.icemirror.testkit.workload.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Postgres as a DBA or a provider hands it out. */
class ManagedPostgresTest {
  private static final String TABLES =
      """
      CREATE TABLE app.t (id int PRIMARY KEY, a text, b int);
      CREATE TABLE app.keyless (n int);
      CREATE TABLE app.doomed (id int PRIMARY KEY);
      INSERT INTO app.t VALUES (1, 'a', 1), (2, 'b', 2);
      INSERT INTO app.keyless VALUES (1), (1), (2);
      """;
  private static final List<String> CHANGES =
      List.of(
          "UPDATE app.t SET a = 'a2' WHERE id = 1; DELETE FROM app.keyless WHERE n = 2",
          "ALTER TABLE app.t ADD c int DEFAULT 5; INSERT INTO app.t VALUES (3, 'c', 3, 6)",
          "ALTER TABLE app.t ALTER b TYPE int USING b * 10",
          "ALTER TABLE app.t DROP a, ADD a text; ALTER TABLE app.keyless RENAME TO renamed; DROP TABLE app.doomed",
          "CREATE TABLE app.later (n int); INSERT INTO app.later VALUES (1), (2); UPDATE app.later SET n = 3 WHERE n = 1");

  private static String createRole(TestMirror mirror) {
    String role = "role_" + mirror.name();
    mirror.write("CREATE ROLE " + role + " LOGIN REPLICATION PASSWORD 'secret'");
    mirror.url(Secret.literal(mirror.database().url(role, "secret")));
    return role;
  }

  private static List<Finding> problems(TestMirror mirror) {
    try (PostgresAdmin admin = mirror.admin()) {
      return admin.check(Optional.empty(), mirror.spec().target().limits()).stream()
          .filter(finding -> finding.level() == Finding.Level.PROBLEM)
          .toList();
    }
  }

  @Test
  void aRoleThatOwnsNothingRunsOnWhatTheDbaInstalled() {
    try (TestMirror mirror = new TestMirror()) {
      mirror.write(TABLES);
      createRole(mirror);
      mirror.unmanaged();
      assertThat(problems(mirror)).isNotEmpty();
      try (PostgresAdmin admin = mirror.admin()) {
        mirror.write(admin.setupScript());
      }
      assertThat(problems(mirror)).isEmpty();
      mirror.start();
      mirror.assertMirrored();
      // Postgres 14 publishes table by table, and only the DBA may add one.
      boolean followsNewTables = mirror.database().server().majorVersion() > 14;
      CHANGES.subList(0, CHANGES.size() - (followsNewTables ? 0 : 1)).forEach(mirror::write);
      mirror.assertMirrored();
    }
  }

  @Test
  void anOwnerWithoutTriggersFollowsChangesByCopying() {
    try (TestMirror mirror = new TestMirror()) {
      String role = createRole(mirror);
      mirror.write(
          "GRANT CREATE ON DATABASE %s TO %s; ALTER SCHEMA app OWNER TO %2$s; SET ROLE %2$s; %s"
              .formatted(mirror.name(), role, TABLES));
      mirror.start();
      mirror.assertMirrored();
      assertThat(mirror.database().number("SELECT count(*) FROM pg_event_trigger")).isZero();
      for (String change : CHANGES) {
        mirror.write("SET ROLE " + role + ";" + change);
        mirror.assertMirrored();
      }
    }
  }

  @Test
  void aPasswordRotatesUnderTlsWithoutARestart() throws IOException {
    try (TestPostgres server = TestPostgres.launch();
        TestMirror mirror = new TestMirror(server)) {
      assumeTrue(server.isLocal());
      TestCertificate certificate = TestCertificate.create(mirror.folder(), "ip:127.0.0.1");
      certificate.install(server);
      Files.writeString(mirror.folder().resolve("root.crt"), certificate.certificate());
      Path secret = Files.writeString(mirror.folder().resolve("secret"), "first");
      mirror.write(TABLES + "CREATE ROLE app SUPERUSER LOGIN PASSWORD 'first'");
      String url = mirror.database().url("app", "SECRET").replace("SECRET", "${file:secret}");
      mirror.url(
          new Secret(
              url + "?sslmode=verify-full&sslrootcert=root.crt", mirror.folder().toString()));
      mirror.startAndCatchUp();

      mirror.write(
          "ALTER ROLE app PASSWORD 'sec@nd/'; SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'");
      mirror.until(
          "the status names the refusal",
          () -> mirror.captureError().contains("password authentication failed"));
      Files.writeString(secret, "sec@nd/");
      mirror.write(CHANGES.get(0));
      mirror.assertMirrored();
    }
  }

  @Test
  void aPromotedStandbyWithAFailoverSlotNeedsNoSnapshot() {
    assumeTrue(TestPostgres.shared().majorVersion() >= 17 && TestPostgres.shared().isLocal());
    try (TestPostgres primary = TestPostgres.launch();
        TestMirror mirror = new TestMirror(primary)) {
      Bank bank = Bank.open(mirror.database(), "app", 100);
      mirror.write("SELECT pg_create_physical_replication_slot('standby')");
      primary.set("synchronized_standby_slots", "standby");
      try (TestPostgres standby =
          primary.launchStandby(
              Map.of(
                  "primary_slot_name", "standby",
                  "hot_standby_feedback", "on",
                  "wal_receiver_status_interval", "1",
                  "synchronized_standby_slots", "",
                  "sync_replication_slots", "on"))) {
        mirror.url(Secret.literal(mirror.database().urlWith(standby)));
        mirror.startAndCatchUp();
        long copied = mirror.state().position();
        TestDatabase replica = standby.database(mirror.name());
        try (Load load = bank.startLoad()) {
          mirror.until(
              "the standby has the slot",
              () -> {
                mirror.write("SELECT pg_log_standby_snapshot()");
                return load.rounds() > 100
                    && replica.number(
                            "SELECT count(*) FROM pg_replication_slots WHERE synced AND NOT temporary")
                        > 0;
              });
          primary.crash();
        }
        standby.promote();
        mirror.follow(standby);
        bank.on(replica).transfer(50);
        mirror.assertMirrored();
        assertThat(mirror.copiedSince(copied)).isEmpty();
        mirror.close();
      }
    }
  }
}
