package io.icemirror.warehouse.tasks;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Deadline;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.targetsql.jdbc.Jdbc;
import io.icemirror.warehouse.catalog.Records;
import io.icemirror.warehouse.tasks.StoredTask.State;
import io.icemirror.warehouse.tasks.TaskHistory.Outcome;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Runs one task in a workspace, and keeps its record and the history. */
final class TaskRunner {
  /** How a run ended. {@code error} is empty unless it failed or was cancelled. */
  record Result(Outcome outcome, String error) {}

  private final Workspace workspace;
  private final DuckDbConnection db;
  private final Clock clock;
  private final Records<StoredTask> tasks;
  private final TaskHistory history;

  TaskRunner(Workspace workspace, Clock clock) {
    this.workspace = workspace;
    this.db = workspace.db();
    this.clock = clock;
    this.tasks = store(db);
    this.history = new TaskHistory(db);
  }

  static Records<StoredTask> store(DuckDbConnection db) {
    return new Records<>(db, "task_state", StoredTask.FORMAT, StoredTask.class);
  }

  /** Counts as failed the runs that a dead process left open; a live one would have the file. */
  void closeLostRuns() {
    for (TaskHistory.Open lost : history.open()) {
      Result result = new Result(Outcome.FAILED, "The process ended during the run.");
      end(lost.run(), lost.task(), result, false);
    }
  }

  /** Runs a task, because it is due or else because a user asked. */
  Result run(StoredTask task, boolean due) {
    Instant start = clock.instant();
    Instant scheduled = due && !task.triggered() ? Instant.ofEpochMilli(task.state().due()) : start;
    String cause = !due ? "EXECUTE TASK" : task.triggered() ? "TRIGGER" : "SCHEDULE";
    Optional<Result> stopped = attempt(task, () -> isWanted(task));
    if (due && task.triggered() && stopped.equals(Optional.of(new Result(Outcome.SKIPPED, "")))) {
      return stopped.get();
    }
    AtomicLong run = new AtomicLong();
    db.atomically(
        () -> {
          tasks.update(task.id(), due ? task.rescheduled(start) : task);
          run.set(history.begin(task, cause, scheduled, start));
        });
    Result result =
        stopped
            .or(() -> attempt(task, () -> runBody(task)))
            .orElse(new Result(Outcome.SUCCEEDED, ""));
    return end(run.get(), task.id(), result, due);
  }

  private boolean isWanted(StoredTask task) {
    db.execute(
        "USE "
            + DuckDbConnection.quote(db.database())
            + "."
            + DuckDbConnection.quote(task.name().schema()));
    AtomicBoolean wanted = new AtomicBoolean(true);
    if (!task.condition().isEmpty()) {
      workspace.execute(
          SqlText.of("SELECT 1 WHERE (" + task.condition() + ")"),
          result -> wanted.set(result.next()));
    }
    return wanted.get();
  }

  private boolean runBody(StoredTask task) {
    for (SqlText statement : TaskGrammar.statements(SqlText.of(task.body()))) {
      workspace.execute(statement, db::discard);
    }
    if (db.inTransaction()) {
      throw DuckDbConnection.refusal(
          "The task left a transaction open, which was rolled back. Add COMMIT.");
    }
    return true;
  }

  /** Returns how the run ends if the step fails or returns false. */
  private Optional<Result> attempt(StoredTask task, BooleanSupplier step) {
    Deadline limit = clock.after(task.timeout());
    Thread owner = Thread.currentThread();
    try (Jdbc.Cancellation cancellation =
        db.cancelWhen(() -> limit.passed() || owner.isInterrupted())) {
      return step.getAsBoolean() ? Optional.empty() : Optional.of(new Result(Outcome.SKIPPED, ""));
    } catch (RuntimeException failure) {
      db.rollBack();
      if (Thread.currentThread().isInterrupted()) {
        return Optional.of(new Result(Outcome.CANCELLED, "The job was stopped."));
      }
      String error =
          limit.passed()
              ? "The run took longer than %d ms (%s)."
                  .formatted(task.timeout().toMillis(), StoredTask.TIMEOUT)
              : MirrorException.describe(failure);
      return Optional.of(new Result(Outcome.FAILED, error));
    }
  }

  private Result end(long run, long id, Result result, boolean due) {
    // The run may have altered or dropped its own task.
    Optional<StoredTask> after =
        tasks.all().stream()
            .filter(task -> task.id() == id)
            .findFirst()
            .map(t -> counted(t, result));
    boolean givesUp =
        result.outcome() == Outcome.FAILED
            && after
                .filter(t -> t.state().started() && t.givesUpAt(t.state().failures()))
                .isPresent();
    Outcome outcome = givesUp ? Outcome.FAILED_AND_AUTO_SUSPENDED : result.outcome();
    Instant now = clock.instant();
    db.atomically(
        () -> {
          history.end(run, outcome, result.error(), now);
          after.ifPresent(
              task -> {
                // A due time that passed during the run is skipped.
                boolean overran = due && task.state().due() <= now.toEpochMilli();
                tasks.update(
                    id, givesUp ? task.suspended() : overran ? task.rescheduled(now) : task);
              });
        });
    return new Result(outcome, result.error());
  }

  private static StoredTask counted(StoredTask task, Result result) {
    State state = task.state();
    return switch (result.outcome()) {
      case SUCCEEDED -> task.with(new State(state.started(), state.due(), 0, ""));
      case FAILED, FAILED_AND_AUTO_SUSPENDED ->
          task.with(new State(state.started(), state.due(), state.failures() + 1, result.error()));
      case EXECUTING, SKIPPED, CANCELLED -> task;
    };
  }
}
