package io.icemirror.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.runtime.Faults;
import io.icemirror.core.runtime.Faults.Point;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.e2e.harness.Trap;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.workload.Bank;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The traps that lie in reading a slot from inside a Flink source. */
class StreamTest {
  @Test
  void theSlotIsNeverConfirmedBeyondTheLogAndAFastShutdownIsNotHeldUp() {
    try (TestPostgres server = TestPostgres.launch();
        TestMirror mirror = new TestMirror(server)) {
      Bank bank = Bank.open(mirror.database(), "app", 10);
      mirror.startAndCatchUp();
      try (Trap trap = new Trap(Point.BEFORE_APPEND)) {
        bank.transfer(10);
        mirror.until("a commit is held", trap::sprung);
        // More than the job can buffer, so that the reader is under back-pressure.
        mirror.write(
            "INSERT INTO app.history SELECT 0, 0 FROM generate_series(1, 100000); DELETE FROM app.history WHERE account = 0");
        Set<String> replies = new HashSet<>();
        mirror.until(
            "the reader has reported three more times",
            () -> {
              replies.add(
                  mirror.database().value("SELECT concat(reply_time) FROM pg_stat_replication"));
              assertThat(mirror.confirmedLsn()).isLessThanOrEqualTo(mirror.state().endLsn());
              return replies.size() > 3;
            });
      }
      mirror.capture();
      try (Trap trap = new Trap(Point.BEFORE_APPEND)) {
        bank.transfer(10);
        mirror.until("a commit is held", trap::sprung);
        server.restart();
      }
      mirror.assertMirrored();
    }
  }

  @Test
  void anErrorInTheReaderRestartsTheJobAndACancelFreesTheSlot() {
    try (TestMirror mirror = new TestMirror()) {
      Bank bank = Bank.open(mirror.database(), "app", 10);
      mirror.startAndCatchUp();
      long epoch = mirror.state().epoch();
      AtomicBoolean thrown = new AtomicBoolean();
      Faults.handleWith(
          point -> {
            if (point == Point.BEFORE_CONFIRM && !thrown.getAndSet(true)) {
              throw new NoClassDefFoundError("on purpose");
            }
          });
      bank.transfer(10);
      mirror.until("the job has restarted", () -> mirror.state().epoch() > epoch);
      bank.transfer(10);
      mirror.assertMirrored();

      mirror.stop();
      String sessions =
          "SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'icemirror "
              + mirror.name()
              + " %'";
      mirror.until("the job's sessions have ended", () -> mirror.database().number(sessions) == 0);
    }
  }
}
