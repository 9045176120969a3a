package io.icemirror.core.storage;

import io.icemirror.core.runtime.Secret;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;

/**
 * The {@code log} section of the configuration.
 *
 * @param location an absolute folder, or a URI such as {@code s3://bucket/prefix}
 * @param catalog Iceberg catalog properties; empty for the default catalog
 */
public record LogConfig(
    String location, Duration batchInterval, Duration retention, Map<String, Secret> catalog)
    implements Serializable {
  public LogConfig {
    catalog = Map.copyOf(catalog);
  }

  /** Returns how often followers look for new entries and requests. */
  public Duration pollInterval() {
    return Duration.ofMillis(Math.max(50, Math.min(1000, batchInterval.toMillis() / 10)));
  }
}
