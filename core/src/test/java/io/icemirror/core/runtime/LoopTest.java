package io.icemirror.core.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.icemirror.core.control.LoopFailure;
import io.icemirror.core.control.StatusBoard;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.storage.LogConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoopTest {
  private static final Duration MOMENT = Duration.ofMillis(10);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final AtomicInteger rounds = new AtomicInteger();
  private Lake lake;

  @BeforeEach
  void openLog(@TempDir Path folder) {
    lake = Lake.create("shop", new LogConfig(folder.toString(), MOMENT, PATIENCE, Map.of()));
  }

  @AfterEach
  void closeLog() {
    lake.close();
  }

  private static void until(Callable<Boolean> condition) {
    await().atMost(PATIENCE).pollInterval(MOMENT).until(condition);
  }

  @Test
  void anErrorIsOnTheBoardUntilARoundSucceeds() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Loop.Round round =
        () -> {
          if (broken.get()) {
            throw new NoClassDefFoundError("Codec");
          }
          return MOMENT;
        };
    try (Loop loop = new Loop("listing for ../pipe", PATIENCE, lake::status, round).start()) {
      until(() -> !lake.status().failures().isEmpty());
      assertThat(lake.status().failures())
          .singleElement()
          .extracting(LoopFailure::loop, LoopFailure::error)
          .containsExactly("listing for ../pipe", "java.lang.NoClassDefFoundError: Codec");

      broken.set(false);
      until(() -> lake.status().failures().isEmpty());
      assertThat(loop.failure()).isNull();
    }
  }

  @Test
  void aKilledJobsFailureGoesWithTheFirstSuccessOrWithAge() {
    lake.status().writeFailure("publisher", "full");
    new StatusBoard(lake.store(), new ManualClock(() -> 1))
        .writeFailure("listing for a dropped pipe", "gone");
    assertThat(lake.status().failures()).extracting(LoopFailure::loop).containsExactly("publisher");

    try (Loop loop = new Loop("publisher", PATIENCE, lake::status, () -> MOMENT).start()) {
      until(() -> lake.status().failures().isEmpty());
    }
  }

  @Test
  void neitherAStrayInterruptNorABrokenBoardEndsALoop() {
    Loop.Round round =
        () -> {
          if (rounds.incrementAndGet() == 1) {
            Thread.currentThread().interrupt();
          }
          throw new IllegalStateException("no luck");
        };
    Loop loop =
        new Loop(
            "monitor",
            MOMENT,
            () -> {
              throw new IllegalStateException("no storage");
            },
            round);
    try (loop) {
      loop.start();
      until(() -> rounds.get() > 2);
      assertThat(loop.failure()).contains("no luck");
    }
  }

  @Test
  void aFatalFailureEndsALoopThatAsksForItAndItsResourcesAreClosed() throws Exception {
    CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    CompletableFuture<Integer> roundsAtEnd = new CompletableFuture<>();
    Loop.Round round =
        () -> {
          throw new MirrorException(
              rounds.incrementAndGet() < 2
                  ? MirrorException.Kind.PASSING
                  : MirrorException.Kind.FATAL,
              "not ours");
        };
    try (Loop loop =
        new Loop("applier", MOMENT, lake::status, round)
            .endingOnFatal(fatal::complete)
            .finishingWith(() -> roundsAtEnd.complete(rounds.get()))
            .start()) {
      assertThat(fatal.get(1, TimeUnit.MINUTES)).hasMessage("not ours");
      assertThat(roundsAtEnd.get(1, TimeUnit.MINUTES)).isEqualTo(2);
    }
  }

  @Test
  void aWakeUpEndsTheRestAndAStoppedLoopLeavesNoFailure() {
    Loop.Round round =
        () -> {
          if (rounds.incrementAndGet() > 1) {
            throw new IllegalStateException("no luck");
          }
          return Duration.ofDays(1);
        };
    try (Loop loop = new Loop("watcher", PATIENCE, lake::status, round).start()) {
      loop.wake();
      until(() -> !lake.status().failures().isEmpty());
    }
    assertThat(lake.status().failures()).isEmpty();
  }
}
