package io.icemirror.job.config;

import io.icemirror.warehouse.DuckDbConfig;
import java.time.Duration;

/** Reads a {@code target} section of type {@code duckdb}. */
final class DuckDbSection {
  private static final long LEAST_MEMORY_BYTES = 64_000_000;

  private DuckDbSection() {}

  static DuckDbConfig read(Section section, String mirror) {
    section.allowing(TargetSection.SHARED_KEYS, "path", "memory-limit", "stream-retention");
    long memory =
        section
            .find("memory-limit")
            .map(Value::bytes)
            .orElse(DuckDbConfig.DEFAULT_MEMORY_LIMIT_BYTES);
    if (memory < LEAST_MEMORY_BYTES) {
      throw section.mistake("memory-limit", "must be at least 64MB.");
    }
    Duration interval = TargetSection.applyInterval(section, DuckDbConfig.DEFAULT_APPLY_INTERVAL);
    return new DuckDbConfig(
        section.path("path", mirror + ".duckdb").toString(),
        memory,
        section
            .find("stream-retention")
            .map(Value::duration)
            .orElse(DuckDbConfig.DEFAULT_STREAM_RETENTION),
        TargetSection.apply(section, interval, Duration.ZERO));
  }
}
