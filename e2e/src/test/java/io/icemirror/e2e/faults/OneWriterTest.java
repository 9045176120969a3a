package io.icemirror.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.control.CaptureStatus;
import io.icemirror.core.model.LogState;
import io.icemirror.core.runtime.Faults.Point;
import io.icemirror.core.runtime.Secret;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.e2e.harness.Job;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.e2e.harness.Trap;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.testkit.postgres.TestProxy;
import io.icemirror.testkit.workload.Bank;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Whoever else comes along, a mirror has one writer. */
class OneWriterTest {
  private final TestMirror mirror = new TestMirror();
  private final Bank bank = Bank.open(mirror.database(), "app", 50);

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aSecondJobWaitsAndAZombieCannotCommit() throws IOException {
    Secret direct = Secret.literal(mirror.database().url());
    try (TestProxy proxy = new TestProxy(mirror.database().server())) {
      Job first = mirror.url(Secret.literal(proxy.url(mirror.database()))).start();
      mirror.catchUp();
      LogState before = mirror.state();
      Job second = mirror.url(direct).start();
      mirror.until(
          "the second job waits",
          () -> mirror.status(CaptureStatus.STANDBY_PART, CaptureStatus.class).isPresent());
      assertThat(mirror.state().run()).isEqualTo(before.run());

      try (Trap trap = new Trap(Point.BEFORE_APPEND)) {
        bank.transfer(10);
        mirror.until("the first job is about to commit", trap::sprung);
        proxy.silence();
        mirror.write(
            "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
        mirror.until("the second job takes over", () -> mirror.state().epoch() > before.epoch());
        bank.transfer(10);
        mirror.catchUp();
      }
      mirror.until("the zombie ends", () -> first.ending().isPresent());
      bank.transfer(10);
      mirror.assertMirrored();
      assertThat(second.ending()).isEmpty();
      assertThat(mirror.state().epoch()).isEqualTo(before.epoch() + 1);
      assertThat(mirror.copiedSince(before.position())).isEmpty();
    }
  }

  @Test
  void anotherMirrorIsRefusedTheLogTheTargetAndTheSlot() {
    mirror.startAndCatchUp();
    mirror.stop();
    long since = mirror.state().position();
    MirrorSpec own = mirror.spec();
    try (TestMirror stranger = new TestMirror()) {
      stranger.write("CREATE TABLE app.accounts AS SELECT 1 AS id");
      MirrorSpec other = stranger.spec();
      assertRefused(
          new MirrorSpec(other.name(), other.source(), own.log(), other.target()), own.name());
      assertRefused(
          new MirrorSpec(other.name(), other.source(), other.log(), own.target()), own.name());
      LogConfig fresh =
          new LogConfig(
              stranger.folder().resolve("fresh").toString(),
              own.log().batchInterval(),
              own.log().retention(),
              Map.of());
      assertRefused(
          new MirrorSpec(own.name(), own.source(), fresh, other.target()), own.log().location());
    }
    bank.transfer(10);
    mirror.start();
    mirror.assertMirrored();
    assertThat(mirror.copiedSince(since)).isEmpty();
  }

  private void assertRefused(MirrorSpec spec, String naming) {
    Job job = mirror.start(spec);
    mirror.until("the stranger is refused", () -> job.ending().isPresent());
    assertThat(job.ending().orElseThrow()).contains(naming);
    mirror.stop();
  }
}
