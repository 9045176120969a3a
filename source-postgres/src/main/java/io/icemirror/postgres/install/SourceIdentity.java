package io.icemirror.postgres.install;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.storage.Json;
import java.util.Optional;

/**
 * What tells one source from another; each restart entry records it.
 *
 * @param databaseOid 0 in a log of format 1
 */
public record SourceIdentity(String system, String database, long databaseOid, long publication) {
  /**
   * Returns whether this is of the given database, so that its tables' OIDs mean the same there.
   */
  public boolean isOf(String otherSystem, String otherName, long otherOid) {
    return system.equals(otherSystem)
        && database.equals(otherName)
        && (databaseOid == 0 || databaseOid == otherOid);
  }

  public static Optional<SourceIdentity> of(LogState state) {
    return Optional.ofNullable(state.source()).map(tree -> Json.read(tree, SourceIdentity.class));
  }

  /** Refuses a log that mirrors a database of another name: more likely a slip than a move. */
  public void requireDatabase(String connected) {
    if (!database.equals(connected)) {
      throw new MirrorException(
          MirrorException.Kind.FATAL,
          ("The log mirrors database '%s', but source.url names '%s'. Give this mirror its own log.location or, if the"
                  + " database was renamed or restored under that name, run `icemirror resnapshot --all` and start again.")
              .formatted(database, connected));
    }
  }
}
