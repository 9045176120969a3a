package io.icemirror.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Faults;
import io.icemirror.core.runtime.Faults.Point;
import io.icemirror.core.runtime.Secret;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.postgres.TestProxy;
import io.icemirror.testkit.workload.Bank;
import io.icemirror.testkit.workload.Load;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The source fails in each way that it can, and the mirror heals with no operator. */
class SourceFaultsTest {
  private static TestPostgres server;
  private final TestMirror mirror = new TestMirror(server);
  private final Bank bank = Bank.open(mirror.database(), "app", 200);

  @BeforeAll
  static void launch() {
    server = TestPostgres.launch();
  }

  @AfterAll
  static void shutDown() {
    server.close();
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  /** Returns the position at which the target first caught up. */
  private long start() {
    mirror.startAndCatchUp();
    mirror.query("CREATE VIEW main.mine AS SELECT count(*) FROM app.accounts");
    return mirror.state().position();
  }

  private void assertHealed(long since, boolean restarted) {
    mirror.read(target -> bank.audit(target, ""));
    mirror.assertMirrored();
    assertThat(mirror.query("FROM main.mine")).containsExactly("200");
    assertThat(mirror.operations(Operation.Restarted.class, since).isEmpty())
        .as("went on without a restart entry")
        .isEqualTo(!restarted);
    assertThat(mirror.copiedSince(since)).hasSize(restarted ? 3 : 0);
  }

  @Test
  void aCrashAndAShutdownCostNoSnapshot() {
    long since = start();
    try (Load load = bank.startLoad()) {
      for (Runnable outage : List.<Runnable>of(server::crash, server::stop)) {
        long rounds = load.rounds();
        mirror.until("the load runs", () -> load.rounds() > rounds + 30);
        outage.run();
        mirror.until("the status says why", () -> !mirror.captureError().isEmpty());
        server.start();
        mirror.capture();
      }
    }
    assertHealed(since, false);
  }

  @Test
  void aDroppedSlotMeansNewSnapshots() {
    long since = start();
    mirror.stop();
    bank.transfer(20);
    mirror.write("ALTER TABLE app.accounts ADD unseen int DEFAULT 1");
    mirror.database().dropSlots();
    try (Load load = bank.startLoad()) {
      mirror.start();
      mirror.until(
          "the snapshots are in",
          () ->
              mirror.read(target -> bank.audit(target, TableName.LIVE)) > 20 && load.rounds() > 0);
    }
    assertHealed(since, true);
  }

  @Test
  void aSlotThatSomeoneAdvancedIsNotTrusted() {
    long since = start();
    mirror.stop();
    bank.transfer(20);
    mirror.until("the slot is free", () -> !mirror.slotActive());
    mirror.write(
        "SELECT pg_replication_slot_advance('" + mirror.slot() + "', pg_current_wal_lsn())");
    mirror.start();
    assertHealed(since, true);
  }

  @Test
  void anInvalidatedSlotIsReplaced() {
    long since = start();
    mirror.stop();
    mirror.write("ALTER SYSTEM SET max_slot_wal_keep_size = '1MB'; SELECT pg_reload_conf()");
    mirror.until(
        "the slot is lost",
        () -> {
          bank.transfer(2);
          mirror.write("SELECT pg_switch_wal(); CHECKPOINT");
          return mirror
              .database()
              .value("SELECT wal_status FROM pg_replication_slots")
              .equals("lost");
        });
    mirror.write("ALTER SYSTEM RESET max_slot_wal_keep_size; SELECT pg_reload_conf()");
    mirror.start();
    assertHealed(since, true);
  }

  @Test
  void aRestoredBackupIsNoticedAlthoughItsSlotLooksSound() {
    long since = start();
    server.backUp();
    bank.transfer(50);
    mirror.write("CREATE TABLE app.lost (n int)");
    mirror.catchUp();
    mirror.stop();
    server.restore();
    // Other transactions now fill the WAL positions that the mirror has seen.
    bank.transfer(1000);
    mirror.start();
    assertHealed(since, true);
  }

  @Test
  void aFailoverWithoutTheSlotMeansNewSnapshots() {
    assumeTrue(server.isLocal());
    try (TestPostgres standby = server.launchStandby(Map.of())) {
      mirror.url(Secret.literal(mirror.database().urlWith(standby)));
      long since = start();
      bank.transfer(20);
      server.crash();
      try {
        standby.promote();
        mirror.follow(standby);
        bank.on(mirror.database()).transfer(20);
        assertHealed(since, true);
      } finally {
        mirror.stop();
        server.start();
        mirror.follow(server);
      }
    }
  }

  @Test
  void aDroppedPublicationOrSchemaIsInstalledAgain() {
    start();
    for (String loss : List.of("DROP PUBLICATION %s", "DROP SCHEMA %s CASCADE")) {
      mirror.write(loss.formatted(mirror.slot()));
      bank.transfer(20);
      mirror.assertMirrored();
    }
  }

  @Test
  void aSilentConnectionIsGivenUp() throws IOException {
    try (TestProxy proxy = new TestProxy(server)) {
      mirror.url(Secret.literal(proxy.url(mirror.database()) + "?socketTimeout=8"));
      long since = start();
      proxy.silence();
      bank.transfer(20);
      assertHealed(since, false);
    }
  }

  @Test
  void aLargeSnapshotSurvivesADroppedCopyConnection() {
    mirror.write(
        "CREATE TABLE app.big AS SELECT i, repeat('x', 1000) AS filler FROM generate_series(1, 3000) i");
    AtomicInteger exports = new AtomicInteger();
    Faults.handleWith(point -> exports.addAndGet(point == Point.AFTER_SNAPSHOT_EXPORT ? 1 : 0));
    mirror.tables("app.big").limitSnapshots(1, 1_000_000).start();
    mirror.until(
        "a COPY is cut",
        () ->
            mirror
                    .database()
                    .number(
                        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE query LIKE 'COPY%'")
                > 0);
    mirror.assertMirrored();
    assertThat(exports).as("snapshots begun").hasValue(1);
  }

  @Test
  void idleTablesHoldNoWal() {
    start();
    server.database("postgres").execute("CREATE TABLE filler AS SELECT generate_series(1, 100000)");
    long end = mirror.database().number("SELECT pg_current_wal_lsn() - '0/0'");
    mirror.until("the slot passes another database's writes", () -> mirror.confirmedLsn() >= end);
    assertThat(mirror.state().endLsn()).isGreaterThanOrEqualTo(end);
  }
}
