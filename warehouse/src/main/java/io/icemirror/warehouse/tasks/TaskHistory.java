package io.icemirror.warehouse.tasks;

import io.icemirror.duckdb.engine.DuckDbConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The recent runs of all tasks, which the view {@code icemirror.task_history} shows. */
public final class TaskHistory {
  private static final String RUNS = "task_runs";
  private static final String VIEW = "task_history";
  private static final Duration KEPT = Duration.ofDays(7);
  private static final int KEPT_FOR_A_TASK = 10_000;

  /** How a run stands, in Snowflake's words. */
  enum Outcome {
    EXECUTING,
    SUCCEEDED,
    SKIPPED,
    CANCELLED,
    FAILED,
    FAILED_AND_AUTO_SUSPENDED
  }

  /** A run that has begun and not ended. */
  record Open(long run, long task) {}

  private final DuckDbConnection db;

  public TaskHistory(DuckDbConnection db) {
    this.db = db;
  }

  /** Returns the view's name, and makes the view if no task has yet. */
  public String view() {
    if (!db.hasOwn(RUNS)) {
      db.createOwn(
          RUNS,
          "name VARCHAR, schema_name VARCHAR, state VARCHAR, error_message VARCHAR,"
              + " scheduled_time TIMESTAMPTZ, query_start_time TIMESTAMPTZ,"
              + " completed_time TIMESTAMPTZ, scheduled_from VARCHAR, query_text VARCHAR,"
              + " condition_text VARCHAR, run_id BIGINT, task_id BIGINT");
      db.execute(
          "CREATE OR REPLACE VIEW %s AS SELECT * EXCLUDE (task_id) FROM %s ORDER BY run_id DESC"
              .formatted(db.own(VIEW), RUNS));
    }
    return db.own(VIEW);
  }

  /** Records the start of a run, and returns its id. */
  long begin(StoredTask task, String cause, Instant scheduled, Instant now) {
    view();
    String runs = db.own(RUNS);
    long run = Long.parseLong(db.text("SELECT coalesce(max(run_id), 0) + 1 FROM " + runs));
    db.execute(
        ("DELETE FROM %s WHERE scheduled_time < %s OR run_id IN"
                + " (SELECT run_id FROM %1$s WHERE task_id = ? ORDER BY 1 DESC OFFSET %s)")
            .formatted(runs, DuckDbConnection.literal(now.minus(KEPT)), KEPT_FOR_A_TASK - 1),
        task.id());
    db.execute(
        "INSERT INTO %s VALUES (?, ?, ?, NULL, %s, %s, NULL, ?, ?, nullif(?, ''), ?, ?)"
            .formatted(runs, DuckDbConnection.literal(scheduled), DuckDbConnection.literal(now)),
        task.name().table(),
        task.name().schema(),
        Outcome.EXECUTING.name(),
        cause,
        task.body(),
        task.condition(),
        run,
        task.id());
    return run;
  }

  void end(long run, Outcome outcome, String error, Instant now) {
    db.execute(
        "UPDATE %s SET state = ?, error_message = nullif(?, ''), completed_time = %s WHERE run_id = ?"
            .formatted(db.own(RUNS), DuckDbConnection.literal(now)),
        outcome.name(),
        error,
        run);
  }

  List<Open> open() {
    if (!db.hasOwn(RUNS)) {
      return List.of();
    }
    return db.rows(
        "SELECT run_id, task_id FROM " + db.own(RUNS) + " WHERE state = ?",
        row -> new Open(row.getLong(1), row.getLong(2)),
        Outcome.EXECUTING.name());
  }
}
