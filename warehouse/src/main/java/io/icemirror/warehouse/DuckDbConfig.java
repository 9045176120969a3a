package io.icemirror.warehouse;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.duckdb.DuckDbDialect;
import io.icemirror.duckdb.DuckDbDigests;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.targetsql.SqlTargetFactory;
import io.icemirror.targetsql.rows.Dialect;
import io.icemirror.targetsql.rows.Digests;
import java.time.Duration;

/**
 * The {@code target} section for {@code type: duckdb}.
 *
 * @param path the absolute path of the database file
 * @param memoryLimitBytes what DuckDB may use while it applies; it spills to disk beyond that
 * @param streamRetention how long a stream that is not consumed keeps the log from expiring
 */
public record DuckDbConfig(
    String path, long memoryLimitBytes, Duration streamRetention, ApplyConfig apply)
    implements SqlTargetFactory {
  public static final Duration DEFAULT_APPLY_INTERVAL = Duration.ofSeconds(30);
  public static final long DEFAULT_MEMORY_LIMIT_BYTES = 768L << 20;

  public static final Duration DEFAULT_STREAM_RETENTION = Duration.ofDays(14);

  public DuckDbConfig(String path, long memoryLimitBytes, ApplyConfig apply) {
    this(path, memoryLimitBytes, DEFAULT_STREAM_RETENTION, apply);
  }

  public DuckDbConfig(String path, ApplyConfig apply) {
    this(path, DEFAULT_MEMORY_LIMIT_BYTES, apply);
  }

  @Override
  public SqlTarget create(String mirror, LogConfig log, Clock clock) {
    return new DuckDbTarget(this, mirror, log, clock);
  }

  @Override
  public TargetLimits limits() {
    return TargetLimits.NONE;
  }

  @Override
  public Dialect dialect() {
    return DuckDbDialect.INSTANCE;
  }

  @Override
  public Digests digests() {
    return new DuckDbDigests();
  }

  @Override
  public Syntax syntax() {
    return Syntax.DUCKDB;
  }

  @Override
  public String describe() {
    return "DuckDB database " + path;
  }
}
