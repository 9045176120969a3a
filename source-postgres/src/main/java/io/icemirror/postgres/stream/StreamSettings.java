package io.icemirror.postgres.stream;

import io.icemirror.core.log.LogConfig;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.Names;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.values.Codecs;
import java.io.Serializable;

/**
 * What a stream reader needs to know.
 *
 * @param run names this submission of the job
 */
public record StreamSettings(
    String mirror, String run, SourceConfig source, LogConfig log, TargetLimits limits)
    implements Serializable {
  Names names() {
    return new Names(mirror);
  }

  /** Reads the hash key anew. */
  Codecs codecs() {
    return Codecs.of(limits, source.hashKey());
  }
}
