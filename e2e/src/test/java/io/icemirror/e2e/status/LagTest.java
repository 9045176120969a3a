package io.icemirror.e2e.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.control.CaptureStatus;
import io.icemirror.core.control.Lag;
import io.icemirror.core.control.Request;
import io.icemirror.core.runtime.Faults;
import io.icemirror.core.runtime.Secret;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.e2e.harness.Trap;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.postgres.TestProxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The true lag is the oracle: the test knows when it committed each row, and which rows the target
 * has. It judges the moment from which the mirror counts its lag, so the machine's speed is no part
 * of a verdict.
 */
class LagTest {
  private final TestMirror mirror = new TestMirror();

  /** For each row of {@code app.ticks}, a time just after its commit. */
  private final List<Long> committed = new ArrayList<>();

  @BeforeEach
  void createTables() {
    mirror.write("CREATE TABLE app.ticks (n int); CREATE TABLE unmirrored (n int);");
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  private long tick() {
    mirror.database().execute("INSERT INTO app.ticks VALUES (" + committed.size() + ")");
    committed.add(System.currentTimeMillis());
    return committed.get(committed.size() - 1);
  }

  private Lag lag() {
    Optional<CaptureStatus> capture = mirror.status(CaptureStatus.PART, CaptureStatus.class);
    Optional<ApplyStatus> apply = mirror.status(ApplyStatus.PART, ApplyStatus.class);
    return Lag.of(mirror.state(), capture, apply).orElseThrow();
  }

  /** Returns the time before which the target is said to have every commit. */
  private long claim() {
    Lag lag = lag();
    return Math.min(lag.loggedUntil(), lag.appliedUntil());
  }

  /**
   * Waits until the target is said to have all commits so far, and returns the time of the call.
   */
  private long awaitNoLag() {
    long now = System.currentTimeMillis();
    mirror.until(
        "there is no lag",
        () -> claim() > now && lag().ofTarget(System.currentTimeMillis()).isZero());
    return now;
  }

  /** Gives the job the time, and the reports, in which it could forget what the target lacks. */
  private void awaitReportsAfter(long time) {
    mirror.until(
        "the job has reported again",
        () ->
            mirror.status(CaptureStatus.PART, CaptureStatus.class).orElseThrow().heartbeat()
                > time + 2_000);
  }

  private void assertLagCountsFrom(long earliest, long latest) {
    assertThat(claim()).isBetween(earliest, latest);
    long later = System.currentTimeMillis() + 10_000;
    assertThat(lag().ofTarget(later).toMillis()).isBetween(later - latest, later - earliest);
  }

  @Test
  void itIsNeverUnderstatedThroughAppliesSuspensionsAndRestarts() {
    mirror.startAndCatchUp();
    Random random = new Random(1);
    for (int step = 1; step <= 60; step++) {
      tick();
      if (step % 25 == 0) {
        mirror.stop();
        tick();
        mirror.start();
      } else if (random.nextInt(3) == 0) {
        mirror.lake().requests().setSuspended(random.nextBoolean());
        mirror.lake().requests().submit(new Request.Apply(mirror.capture()));
      }
      long claim = claim();
      int arrived = Integer.parseInt(mirror.query("SELECT count(*) FROM app.ticks").get(0));
      if (arrived < committed.size()) {
        assertThat(claim).as("step %d", step).isLessThanOrEqualTo(committed.get(arrived));
      }
    }
    mirror.lake().requests().setSuspended(false);
    mirror.catchUp();
    awaitNoLag();
  }

  @Test
  void aStuckApplierALostTableAndABacklogCountFromTheCommit() {
    mirror.apply(ApplyConfig.every(Duration.ZERO)).startAndCatchUp();
    long quiet = awaitNoLag();
    try (Trap trap = new Trap(Faults.Point.BEFORE_TARGET_COMMIT)) {
      long commit = tick();
      mirror.until("the applier is stuck", trap::sprung);
      awaitReportsAfter(commit);
      assertLagCountsFrom(quiet, commit);
    }

    awaitNoLag();
    try (Trap trap = new Trap(Faults.Point.BEFORE_TARGET_COMMIT)) {
      mirror.query("DROP TABLE app.ticks");
      mirror.until("the lost table is being restored", trap::sprung);
      assertThat(claim()).isLessThanOrEqualTo(committed.get(0));
    }

    quiet = awaitNoLag();
    mirror.stop();
    long commit = tick();
    mirror.lake().requests().setSuspended(true);
    assertLagCountsFrom(quiet, commit);
    mirror.start();
    mirror.until("the log has the backlog", () -> lag().loggedUntil() > commit + 1_000);
    assertLagCountsFrom(quiet, commit);
  }

  @Test
  void aSilentSourceAges() throws Exception {
    try (TestProxy proxy = new TestProxy(TestPostgres.shared())) {
      mirror.url(Secret.literal(proxy.url(mirror.database()))).startAndCatchUp();
      long quiet = awaitNoLag();
      proxy.silence();
      long commit = tick();
      awaitReportsAfter(commit);
      assertLagCountsFrom(quiet, commit);
      mirror.stop();
    }
  }

  @Test
  void aTableThatIsLeftBehindCountsThoughTheOthersGoOn() throws Exception {
    mirror.write("CREATE TABLE app.report AS SELECT 1 AS n;");
    mirror.apply(
        new ApplyConfig(
            Duration.ZERO, Duration.ZERO, ApplyConfig.OnDrop.DROP, ApplyConfig.StaleTables.SKIP));
    mirror.startAndCatchUp();
    long quiet = awaitNoLag();
    try (Connection open = mirror.database().connect()) {
      // A snapshot cannot begin before this transaction ends.
      open.createStatement().execute("BEGIN; SELECT pg_current_xact_id()");
      mirror.write("ALTER TABLE app.report ALTER n TYPE bigint USING n + 1;");
      long commit = System.currentTimeMillis();
      awaitReportsAfter(tick());
      mirror.until("another table goes on", () -> !mirror.query("FROM app.ticks").isEmpty());
      assertLagCountsFrom(quiet, commit);
    }
    awaitNoLag();
  }

  @Test
  void otherWritesAreNoLagThoughTheLogNeverHearsOfThem() throws Exception {
    mirror.startAndCatchUp();
    mirror.stop();
    LogConfig log = mirror.spec().log();
    mirror
        .log(new LogConfig(log.location(), Duration.ofDays(1), log.retention(), Map.of()))
        .start();
    awaitNoLag();
    long position = mirror.state().position();

    mirror.write("INSERT INTO unmirrored VALUES (1);");
    try (Connection open = mirror.database().connect()) {
      open.createStatement()
          .execute("BEGIN; INSERT INTO app.ticks SELECT generate_series(1, 5000)");
      awaitNoLag();
      awaitNoLag();
    }
    assertThat(mirror.state().position()).isEqualTo(position);
  }
}
