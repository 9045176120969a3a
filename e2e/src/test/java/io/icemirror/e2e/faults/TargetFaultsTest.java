package io.icemirror.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.model.LogState;
import io.icemirror.core.runtime.Faults;
import io.icemirror.core.runtime.Faults.Point;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.e2e.harness.Trap;
import io.icemirror.testkit.workload.Bank;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The target and the storage fail, and the mirror heals with no operator. */
class TargetFaultsTest {
  private final TestMirror mirror = new TestMirror();
  private final Bank bank = Bank.open(mirror.database(), "app", 50);
  private final Path file = mirror.folder().resolve("target.duckdb");

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aTargetThatIsRestoredOrDeletedIsFilledAgain() throws IOException {
    mirror.startAndCatchUp();
    mirror.stop();
    mirror.query("CHECKPOINT");
    Path backup = Files.copy(file, mirror.folder().resolve("backup"));
    mirror.start();
    bank.transfer(20);
    mirror.write("ALTER TABLE app.accounts RENAME owner TO holder");
    mirror.catchUp();
    mirror.stop();
    Files.deleteIfExists(Path.of(file + ".wal"));
    Files.move(backup, file, StandardCopyOption.REPLACE_EXISTING);
    mirror.start();
    mirror.assertMirrored();

    mirror.stop();
    Files.deleteIfExists(Path.of(file + ".wal"));
    Files.delete(file);
    mirror.start();
    mirror.assertMirrored();
  }

  @Test
  void captureGoesOnWhileTheTargetIsStuck() {
    mirror.startAndCatchUp();
    try (Trap trap = new Trap(Point.BEFORE_REFRESH)) {
      bank.transfer(10);
      mirror.until("the applier is stuck", trap::sprung);
      bank.transfer(10);
      long end = mirror.database().number("SELECT pg_current_wal_lsn() - '0/0'");
      mirror.capture();
      mirror.until("the slot has moved on", () -> mirror.confirmedLsn() >= end);
    }
    mirror.assertMirrored();
  }

  @Test
  void aTableThatCannotBeAppliedIsNamedAndTheOthersMayGoOn() {
    mirror.write("CREATE TABLE app.codes (id int PRIMARY KEY, code text)");
    mirror.apply(
        new ApplyConfig(
            Duration.ofMillis(200),
            Duration.ZERO,
            ApplyConfig.OnDrop.DROP,
            ApplyConfig.StaleTables.SKIP));
    mirror.startAndCatchUp();
    mirror.query("CREATE TABLE app.mine (n int)");
    mirror.write(
        "BEGIN; INSERT INTO app.codes VALUES (1, 'a'); ALTER TABLE app.codes RENAME TO mine; COMMIT");
    bank.transfer(10);
    mirror.until(
        "the other tables move on", () -> mirror.read(target -> bank.audit(target, "")) == 10);
    mirror.until("the status names the table", () -> !troubles().isEmpty());
    assertThat(troubles()).singleElement().asString().contains("app.mine", "already exists");
    assertThat(mirror.query("FROM app.codes")).containsExactly("1|a");

    mirror.query("DROP TABLE app.mine");
    mirror.catchUp();
    mirror.assertMirrored();
  }

  private Collection<String> troubles() {
    return mirror.status(ApplyStatus.PART, ApplyStatus.class).orElseThrow().troubled().values();
  }

  @Test
  void failingStorageLosesNothing() throws IOException {
    mirror.startAndCatchUp();
    LogState before = mirror.state();
    AtomicInteger failures = new AtomicInteger();
    Faults.handleWith(
        point -> {
          if (point == Point.BEFORE_FILE_WRITE) {
            failures.incrementAndGet();
            throw new UncheckedIOException(new IOException("No space left on device"));
          }
        });
    bank.transfer(10);
    mirror.until(
        "the job has tried again",
        () -> failures.get() > 0 && mirror.state().epoch() > before.epoch());
    assertThat(mirror.confirmedLsn()).isLessThanOrEqualTo(mirror.state().endLsn());
    Faults.handleWith(point -> {});
    mirror.assertMirrored();
    assertThat(mirror.copiedSince(before.position())).isEmpty();
  }
}
