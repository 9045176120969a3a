package io.icemirror.core.commit;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.FailureBoard;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one source's failures from the others, and shows them in the status. For one thread. */
final class SourceGuard {
  private static final Logger LOG = LoggerFactory.getLogger(SourceGuard.class);

  private final FailureBoard board;
  private final String name;

  /** What the board says. At first that is unknown, since a killed job may have left a failure. */
  private @Nullable String listed = "";

  SourceGuard(FailureBoard board, CommitSource source) {
    this.board = board;
    this.name = source.name();
  }

  void run(Runnable step) {
    try {
      step.run();
      if (listed != null) {
        board.clearFailure(name);
        listed = null;
      }
    } catch (RuntimeException | Error e) {
      // An interrupt means that the task is being cancelled, which is no failure of this source.
      if (!Thread.currentThread().isInterrupted()) {
        report(e);
      }
    }
  }

  private void report(Throwable failure) {
    String message = MirrorException.describe(failure);
    if (!message.equals(listed)) {
      LOG.warn(
          "The {} failed, and will try again: {}",
          name,
          message,
          MirrorException.in(failure).isPresent() ? null : failure);
    }
    listed = message;
    try {
      board.writeFailure(name, message);
    } catch (RuntimeException e) {
      LOG.debug("Could not write the status of the {}", name, e);
    }
  }
}
