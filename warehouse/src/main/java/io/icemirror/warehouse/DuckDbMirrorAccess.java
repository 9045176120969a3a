package io.icemirror.warehouse;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.plan.TargetState;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.duckdb.DuckDbDialect;
import io.icemirror.duckdb.DuckDbOwnTables;
import io.icemirror.duckdb.ParquetFiles;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.targetsql.rows.LogSql;
import io.icemirror.warehouse.delta.MirrorAccess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** Gives streams the mirror behind an open database. */
record DuckDbMirrorAccess(
    DuckDbConnection db, DuckDbConfig config, LogConfig logConfig, Supplier<Lake> lake, Clock clock)
    implements MirrorAccess {

  @Override
  public TargetState state() {
    return new DuckDbOwnTables(db).state();
  }

  @Override
  public LogState log() {
    LogState log = lake.get().metaLog().refresh();
    new DuckDbOwnTables(db).position(owner -> owner.require(log, config.describe()));
    return log;
  }

  @Override
  public LogSql logSql() {
    ParquetFiles files = new ParquetFiles(lake.get(), Path.of(config.path()).toAbsolutePath());
    Set<LogFile> tested = new HashSet<>();
    return new LogSql(
        DuckDbDialect.INSTANCE,
        (table, fields, wanted) -> {
          files.require(wanted.stream().filter(file -> !tested.contains(file)).toList());
          tested.addAll(wanted);
          return files.select(table, fields, wanted);
        });
  }

  @Override
  public Duration retention() {
    return logConfig.retention();
  }

  @Override
  public Duration streamRetention() {
    return config.streamRetention();
  }
}
