package io.icemirror.e2e.harness;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.control.CaptureStatus;
import io.icemirror.core.control.Request;
import io.icemirror.core.control.SnapshotStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableState;
import io.icemirror.postgres.PostgresAdmin;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.awaitility.core.ConditionTimeoutException;

/** Waits on behalf of a {@link TestMirror}, and says what its jobs were doing if a wait fails. */
final class JobWatcher implements AutoCloseable {
  private final TestMirror mirror;
  private final List<Job> jobs;
  private Lake lake;

  /** {@code jobs} is the mirror's own list, which changes as they start and stop. */
  JobWatcher(TestMirror mirror, List<Job> jobs) {
    this.mirror = mirror;
    this.jobs = jobs;
  }

  Lake lake() {
    if (lake == null) {
      await().atMost(TestMirror.PATIENCE).until(() -> findLake() || allEnded());
    }
    return Objects.requireNonNull(lake, this::diagnosis);
  }

  /** Returns the lake if a wait has opened it. */
  Optional<Lake> openedLake() {
    return Optional.ofNullable(lake);
  }

  private boolean findLake() {
    lake = Lake.find(mirror.name(), mirror.spec().log()).orElse(null);
    return lake != null;
  }

  private boolean allEnded() {
    return jobs.stream().allMatch(job -> job.ending().isPresent());
  }

  void until(String what, Callable<Boolean> condition) {
    try {
      await()
          .atMost(TestMirror.PATIENCE)
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(50))
          .until(
              () -> {
                boolean ended = !jobs.isEmpty() && allEnded();
                boolean met = condition.call();
                if (ended && !met) {
                  throw new AssertionError("The job ended before " + what + diagnosis());
                }
                return met;
              });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Waited in vain until " + what + diagnosis());
    }
  }

  private String diagnosis() {
    StringJoiner lines = new StringJoiner("\n", "\n", "");
    if (lake != null) {
      for (String part : List.of(CaptureStatus.PART, SnapshotStatus.PART, ApplyStatus.PART)) {
        lines.add(part + ": " + mirror.status(part, JsonNode.class).orElse(null));
      }
      lines.add("position: " + mirror.state().position());
      mirror.state().mirroredTables().stream()
          .filter(TableState::awaitsSnapshot)
          .forEach(table -> lines.add(table.shape().source() + " awaits " + table.parts()));
    }
    jobs.forEach(job -> lines.add(job.ending().orElseGet(job::trouble)));
    return lines.toString();
  }

  long capture() {
    String marker = UUID.randomUUID().toString();
    AtomicLong sentAt = new AtomicLong(System.nanoTime() - TestMirror.PATIENCE.toNanos());
    AtomicReference<String> refusal = new AtomicReference<>("");
    lake();
    try (PostgresAdmin admin = mirror.admin()) {
      until(
          "a marker reaches the log",
          () -> {
            if (System.nanoTime() - sentAt.get() > Duration.ofMillis(500).toNanos()) {
              sentAt.set(System.nanoTime());
              try {
                admin.sendMarker(marker);
              } catch (MirrorException e) {
                refusal.set(e.getMessage());
              }
            }
            return mirror.state().markers().containsKey(marker);
          });
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + "\n" + refusal, e);
    }
    AtomicLong position = new AtomicLong();
    until(
        "the snapshots are done",
        () -> {
          LogState state = mirror.state();
          position.set(state.position());
          return state.mirroredTables().stream().noneMatch(TableState::awaitsSnapshot);
        });
    return position.get();
  }

  void catchUpLive() {
    awaitTarget(capture(), ApplyStatus::live);
  }

  void catchUp() {
    long position = capture();
    String request = lake().requests().submit(new Request.Apply(position));
    until("the applier takes a request", () -> !lake().requests().isPending(request));
    awaitTarget(position, ApplyStatus::applied);
  }

  private void awaitTarget(long position, Function<ApplyStatus, Long> progress) {
    until(
        "the target reaches position " + position,
        () ->
            mirror
                .status(ApplyStatus.PART, ApplyStatus.class)
                .filter(status -> progress.apply(status) >= position && status.troubled().isEmpty())
                .isPresent());
  }

  @Override
  public void close() {
    if (lake != null) {
      lake.close();
    }
  }
}
