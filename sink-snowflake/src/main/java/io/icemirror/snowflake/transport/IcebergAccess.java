package io.icemirror.snowflake.transport;

import io.icemirror.core.storage.LogConfig;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How Snowflake reads the change logs in place. Names are written as SQL would write them.
 *
 * @param rest whether the catalog integration is for a REST catalog, rather than metadata files
 * @param volumeLocation the volume's base URL as the log spells it; null if it is the log's
 *     location
 */
public record IcebergAccess(
    String externalVolume, String catalogIntegration, boolean rest, @Nullable String volumeLocation)
    implements Serializable {
  /** Returns a location relative to the volume; empty if it lies outside. */
  public Optional<String> relative(String location, LogConfig log) {
    String base = base(log) + "/";
    return location.startsWith(base)
        ? Optional.of(location.substring(base.length()))
        : Optional.empty();
  }

  public String base(LogConfig log) {
    return (volumeLocation == null ? log.location() : volumeLocation).replaceFirst("/+$", "");
  }
}
