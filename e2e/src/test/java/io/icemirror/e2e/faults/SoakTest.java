package io.icemirror.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.control.Request;
import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Faults.Point;
import io.icemirror.e2e.harness.Job;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.workload.Bank;
import io.icemirror.testkit.workload.Churn;
import io.icemirror.testkit.workload.Load;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Seeded random faults, DDL and load for as long as asked; scripts/soak.sh runs it. */
@EnabledIfSystemProperty(named = "soak.minutes", matches = "\\d+")
class SoakTest {
  private enum Fault {
    KILL,
    HALT_AT_FAULT_POINT,
    POSTGRES_CRASH,
    POSTGRES_RESTART,
    CONNECTIONS_CUT,
    SLOT_DROPPED,
    RESNAPSHOT
  }

  private static final List<Point> FREQUENT =
      List.copyOf(EnumSet.range(Point.BEFORE_FILE_WRITE, Point.AFTER_TARGET_COMMIT));

  private final long seed = Long.getLong("soak.seed", 1);
  private final Random random = new Random(seed);
  private final Map<Fault, Integer> faults = new TreeMap<>();
  private TestPostgres server;
  private TestMirror mirror;
  private Bank bank;
  private Churn churn;
  private long shown;
  private int reads;
  private int comparisons;

  @Test
  void theInvariantsHoldThroughout() throws SQLException {
    Instant end = Instant.now().plus(Duration.ofMinutes(Long.getLong("soak.minutes")));
    try (TestPostgres launched = TestPostgres.launch();
        TestMirror opened = new TestMirror(launched)) {
      server = launched;
      mirror = opened;
      bank = Bank.open(mirror.database(), "app", 2000);
      churn = new Churn(mirror.database(), "app_2", seed);
      mirror.apply(ApplyConfig.every(Duration.ofSeconds(2))).retention(Duration.ofMinutes(1));
      mirror.startProcess(Map.of());
      mirror.catchUp();
      while (Instant.now().isBefore(end)) {
        try (Load load = bank.startLoad()) {
          for (int i = 0; i < 4; i++) {
            suffer(Fault.values()[random.nextInt(Fault.values().length)]);
            assertThat(load.rounds()).isPositive();
          }
        }
        mirror.assertMirrored();
        mirror.until("only the mirror's own slot is left", () -> mirror.slotCount() == 1);
        System.out.printf(
            "Seed %d: %d consistent reads, %d full comparisons, %d transfers, faults %s%n",
            seed, reads, ++comparisons, bank.transfers(), faults);
      }
    }
  }

  private void suffer(Fault fault) throws SQLException {
    faults.merge(fault, 1, Integer::sum);
    churn.run(random.nextInt(10));
    switch (fault) {
      case KILL -> replaceJob();
      case HALT_AT_FAULT_POINT -> {
        mirror.stop();
        String point = FREQUENT.get(random.nextInt(FREQUENT.size())).name();
        Job job = mirror.startProcess(Map.of("ICEMIRROR_HALT_AT", point));
        mirror.until("the job halts at " + point, () -> job.ending().isPresent());
        assertThat(job.ending().orElseThrow()).startsWith("exit status 137");
        replaceJob();
      }
      case POSTGRES_CRASH -> {
        server.crash();
        audit();
        server.start();
      }
      case POSTGRES_RESTART -> server.restart();
      case CONNECTIONS_CUT ->
          mirror.write(
              "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'icemirror%'");
      case SLOT_DROPPED -> mirror.database().dropSlots();
      case RESNAPSHOT -> mirror.lake().requests().submit(new Request.Resnapshot(List.of(), "soak"));
    }
    churn.run(random.nextInt(10));
    // Sometimes the next fault strikes before the mirror has recovered from this one.
    long goal = random.nextInt(4) == 0 ? 0 : bank.transfers() + 1;
    mirror.until(
        "the target moves on after " + fault,
        () -> {
          audit();
          LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
          return shown >= goal;
        });
  }

  private void replaceJob() {
    mirror.stop();
    audit();
    mirror.startProcess(Map.of());
  }

  private void audit() {
    long before = shown;
    shown =
        mirror.read(
            target -> {
              churn.audit(target, "");
              churn.audit(target, TableName.LIVE);
              bank.audit(target, TableName.LIVE);
              return bank.audit(target, "");
            });
    assertThat(shown).as("transfers in the target").isGreaterThanOrEqualTo(before);
    reads += 4;
  }
}
