package io.icemirror.core.apply;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Finding;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import java.util.List;
import java.util.Optional;

/**
 * A store that mirrors the log: it is claimed, takes plans, and can be checked. Failures are {@link
 * MirrorException}s.
 *
 * <p>All else is a capability, which is an interface that the target may implement: {@link Views},
 * {@link OutsideWrites}, {@link BackgroundWork}, {@link Provisioning}, and those of other modules.
 */
public interface Target extends AutoCloseable {
  /** Opens a short session for the applier, and waits a little if someone else has the target. */
  ApplySession open(Lake lake) throws InterruptedException;

  /** Returns what would stop the mirror, and changes nothing. */
  List<Finding> check(Optional<LogState> log);

  default <T> Optional<T> capability(Class<T> type) {
    return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
  }

  @Override
  void close();
}
