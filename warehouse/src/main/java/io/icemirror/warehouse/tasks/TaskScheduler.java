package io.icemirror.warehouse.tasks;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Loop;
import io.icemirror.duckdb.DuckDbDatabase;
import io.icemirror.duckdb.engine.DuckDbEngine;
import io.icemirror.duckdb.engine.Lease;
import io.icemirror.warehouse.catalog.RecordTable;
import io.icemirror.warehouse.tasks.TaskHistory.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the tasks that are due, one at a time. Each run has a lease of its own, so another process
 * that waits for the file gets in between two. While nothing is due, it opens nothing.
 */
public final class TaskScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(TaskScheduler.class);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  /** How often a condition is looked at although nothing was written; it may depend on the time. */
  private static final Duration IDLE_CHECK = Duration.ofMinutes(10);

  /** A look at a condition that was false, and how many commits there had been before it. */
  private record Check(Instant time, long commits) {}

  private final DuckDbEngine engine;
  private final TaskSessions sessions;
  private final Lake lake;
  private final Clock clock;
  private final AtomicLong commits = new AtomicLong();

  /** Whether someone may have changed the tasks since they were read. */
  private final AtomicBoolean unread = new AtomicBoolean(true);

  // Only the loop's thread uses the next three fields.
  private final Map<Long, Check> checks = new HashMap<>();
  private List<StoredTask> known = List.of();
  private @Nullable Map<String, String> reported;
  private volatile @Nullable Thread announcing;

  public TaskScheduler(DuckDbEngine engine, TaskSessions sessions, Lake lake, Clock clock) {
    this.engine = engine;
    this.sessions = sessions;
    this.lake = lake;
    this.clock = clock;
  }

  /** Starts the loop. Closing it cancels the run that is under way. */
  public Loop start() {
    Consumer<DuckDbEngine.Writer> subscriber = this::noteCommit;
    engine.subscribe(subscriber);
    return new Loop("task scheduler", LONGEST_PAUSE, lake::status, this::round)
        .finishingWith(() -> engine.unsubscribe(subscriber))
        .start();
  }

  private void noteCommit(DuckDbEngine.Writer writer) {
    if (!Thread.currentThread().equals(announcing)) {
      commits.incrementAndGet();
      unread.compareAndSet(false, writer != DuckDbEngine.Writer.APPLIER);
    }
  }

  private Duration round() throws InterruptedException {
    engine.lookForOutsideWrites();
    if (!unread.get() && nextDue().isEmpty()) {
      return lake.config().pollInterval();
    }
    Lease lease;
    try {
      lease = engine.lease(Lease.Use.USER, DuckDbDatabase.JOB_PATIENCE);
    } catch (MirrorException e) {
      if (e.kind() != MirrorException.Kind.PASSING) {
        throw e;
      }
      // The applier reports that another client has the database.
      return lake.config().pollInterval();
    }
    unread.set(false);
    try (lease) {
      runNext(lease);
      report();
    } catch (RuntimeException | Error e) {
      unread.set(true);
      throw e;
    }
    // This pause leaves a plain DuckDB client a moment in which the file is closed.
    return lake.config().pollInterval();
  }

  /** Even a look at a condition may move a stream's offset, which the applier must hear of. */
  private void announceRun(boolean ranBody) {
    announcing = Thread.currentThread();
    engine.userCommitted();
    announcing = null;
    if (ranBody) {
      commits.incrementAndGet();
    }
  }

  private void runNext(Lease lease) {
    TaskRunner runner = new TaskRunner(lease, sessions, TaskChain.NONE, clock);
    runner.closeLostRuns();
    RecordTable<StoredTask> store = TaskRunner.store(lease.db());
    known = store.all();
    checks.keySet().retainAll(known.stream().map(StoredTask::id).toList());
    Optional<StoredTask> due = nextDue();
    if (due.isEmpty()) {
      return;
    }
    StoredTask task = due.get();
    Check check = new Check(clock.instant(), commits.get());
    TaskRunner.Result result = runner.run(task, true);
    announceRun(result.outcome() != Outcome.SKIPPED);
    checks.remove(task.id());
    if (result.outcome() == Outcome.SKIPPED) {
      checks.put(task.id(), check);
    } else if (result.outcome() == Outcome.FAILED) {
      LOG.warn("Task {} failed: {}", task.name(), result.error());
    } else if (result.outcome() == Outcome.FAILED_AND_AUTO_SUSPENDED) {
      LOG.warn("Task {} failed again, and is now suspended: {}", task.name(), result.error());
    }
    known = store.all();
  }

  private void report() {
    Map<String, String> failing = new TreeMap<>();
    for (StoredTask task : known) {
      StoredTask.State state = task.state();
      if (state.failures() > 0 && (state.started() || task.givesUpAt(state.failures()))) {
        String how = state.started() ? "failed: " : "is suspended after repeated failures: ";
        failing.put(task.name().toString(), how + state.error().lines().findFirst().orElse(""));
      }
    }
    if (!failing.equals(reported)) {
      lake.status().write(TaskStatus.PART, new TaskStatus(failing));
      reported = failing;
    }
  }

  /** Returns the task that has waited longest. */
  private Optional<StoredTask> nextDue() {
    Instant now = clock.instant();
    return known.stream()
        .filter(task -> task.state().started() && !dueAt(task).isAfter(now))
        .min(Comparator.comparing(this::dueAt));
  }

  private Instant dueAt(StoredTask task) {
    Check check = checks.get(task.id());
    if (check == null || !task.triggered()) {
      return Instant.ofEpochMilli(task.state().due());
    }
    return check
        .time()
        .plus(check.commits() == commits.get() ? IDLE_CHECK : task.triggerInterval());
  }
}
