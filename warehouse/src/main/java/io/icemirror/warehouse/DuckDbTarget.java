package io.icemirror.warehouse;

import io.icemirror.core.apply.ApplySession;
import io.icemirror.core.apply.BackgroundWork;
import io.icemirror.core.apply.OutsideWrites;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Finding;
import io.icemirror.core.model.LogState;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.duckdb.DuckDbDatabase;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.Lease;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.warehouse.delta.MirrorAccess;
import io.icemirror.warehouse.script.ScriptSession;
import io.icemirror.warehouse.tasks.TaskScheduler;
import io.icemirror.warehouse.tasks.Workspace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A DuckDB database file as a target, with its streams and tasks. */
final class DuckDbTarget implements SqlTarget, OutsideWrites, BackgroundWork {
  /** Long enough to outlast the load of a large table. */
  private static final Duration USER_PATIENCE = Duration.ofMinutes(10);

  private final DuckDbConfig config;
  private final String mirror;
  private final LogConfig log;
  private final Clock clock;
  private final DuckDbDatabase database;

  /** Those of {@code SET name = value}, which a prompt keeps from one session to the next. */
  private final Map<String, String> variables = new HashMap<>();

  private @Nullable Lake ownLake;

  DuckDbTarget(DuckDbConfig config, String mirror, LogConfig log, Clock clock) {
    this.config = config;
    this.mirror = mirror;
    this.log = log;
    this.clock = clock;
    this.database = new DuckDbDatabase(file(), config.describe(), config.memoryLimitBytes(), clock);
  }

  @Override
  public ApplySession open(Lake lake) throws InterruptedException {
    return database.openForApply(
        lake, new UserObjectHooks(db -> access(db, () -> lake), lake.notices(), database.memory()));
  }

  @Override
  public SqlSession openSql() throws InterruptedException {
    return session(database.engine().lease(Lease.Use.USER, USER_PATIENCE));
  }

  @Override
  public SqlSession openBriefly() throws InterruptedException {
    return session(database.engine().lease(Lease.Use.UPKEEP, DuckDbDatabase.JOB_PATIENCE));
  }

  private SqlSession session(Lease lease) {
    return new DuckDbSqlSession(database.engine(), lease, script(lease, this::ownLake, variables));
  }

  private ScriptSession script(Lease lease, Supplier<Lake> lake, Map<String, String> values) {
    MirrorAccess access = access(lease.db(), lake);
    ScriptSession.Setting setting =
        new ScriptSession.Setting() {
          @Override
          public MirrorAccess mirror() {
            return access;
          }

          @Override
          public void aside(Consumer<Workspace> work) {
            try (Lease other = lease.another()) {
              work.accept(script(other, lake, new HashMap<>()));
            }
          }
        };
    return new ScriptSession(lease.db(), setting, values);
  }

  private MirrorAccess access(DuckDbConnection db, Supplier<Lake> lake) {
    return new DuckDbMirrorAccess(db, config, log, lake, clock);
  }

  /** Opens the log when a statement first needs it. */
  private synchronized Lake ownLake() {
    if (ownLake == null) {
      ownLake =
          Lake.find(mirror, log)
              .orElseThrow(
                  () ->
                      DuckDbConnection.refusal(
                          "There is no log at " + log.location() + ". Check log.location."));
    }
    return ownLake;
  }

  @Override
  public List<Loop> start(Lake lake) {
    Loop fileWatch = database.startFileWatch(lake);
    TaskScheduler tasks =
        new TaskScheduler(
            database.engine(), lease -> script(lease, () -> lake, new HashMap<>()), lake, clock);
    return List.of(fileWatch, tasks.start());
  }

  @Override
  public boolean mayHaveChanged() {
    return database.mayHaveChanged();
  }

  @Override
  public List<Finding> check(Optional<LogState> state) {
    return database.check(mirror, state);
  }

  private Path file() {
    return Path.of(config.path()).toAbsolutePath();
  }

  @Override
  public synchronized void close() {
    if (ownLake != null) {
      ownLake.close();
      ownLake = null;
    }
  }
}
