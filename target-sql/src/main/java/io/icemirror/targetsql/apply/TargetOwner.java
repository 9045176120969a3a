package io.icemirror.targetsql.apply;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import java.util.Optional;

/**
 * The part of a target's position row that says whose it is.
 *
 * @param format the version of the mirror's own tables in the target
 */
public record TargetOwner(int format, String logId, String mirror) {
  public static final int FORMAT = 1;

  public static TargetOwner of(LogState log) {
    return new TargetOwner(FORMAT, log.id(), log.mirror());
  }

  /** Returns why this log may not write to the described target, if there is a reason. */
  public Optional<String> objection(LogState log, String target) {
    if (format > FORMAT) {
      return Optional.of(
          "%s has format %d, and this release reads up to %d. Upgrade icemirror."
              .formatted(target, format, FORMAT));
    }
    if (!mirror.equals(log.mirror())) {
      return Optional.of(
          "%s belongs to mirror \"%s\", not to \"%s\". Give each mirror a target of its own."
              .formatted(target, mirror, log.mirror()));
    }
    if (!logId.equals(log.id())) {
      return Optional.of(
          ("%s belongs to a mirror \"%s\" with another log. Point log.location at that log, or"
                  + " choose an empty target.")
              .formatted(target, mirror));
    }
    return Optional.empty();
  }

  /** Throws the {@link #objection}, as FATAL. */
  public void require(LogState log, String target) {
    Optional<String> objection = objection(log, target);
    if (objection.isPresent()) {
      throw new MirrorException(MirrorException.Kind.FATAL, objection.get());
    }
  }
}
