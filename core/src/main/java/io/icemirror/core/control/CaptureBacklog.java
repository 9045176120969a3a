package io.icemirror.core.control;

import io.icemirror.core.model.LogState;
import io.icemirror.core.runtime.Clock;
import java.time.Duration;

/**
 * Tells from the log's states whether capture is working off a backlog. One fills the source's
 * disk, so work that can wait leaves the processor to capture meanwhile. Not thread-safe.
 */
public final class CaptureBacklog {
  /** A batch whose last transaction is older than this is part of a backlog. */
  private static final Duration BEHIND = Duration.ofSeconds(10);

  /** After so many intervals without a batch, the source has gone quiet or capture has stopped. */
  private static final int QUIET_INTERVALS = 3;

  private final Clock clock;
  private final long intervalMillis;
  private long commitTime = Long.MAX_VALUE;
  private long until;

  public CaptureBacklog(Duration batchInterval, Clock clock) {
    this.clock = clock;
    intervalMillis = batchInterval.toMillis();
  }

  /** Takes the newest state, and returns whether its new transactions are all old. */
  public boolean note(LogState state) {
    long now = clock.millis();
    boolean grew = state.commitTime() > commitTime;
    commitTime = state.commitTime();
    boolean old = now - commitTime > BEHIND.toMillis() + intervalMillis;
    if (grew) {
      until = old ? now + QUIET_INTERVALS * intervalMillis : 0;
    }
    return grew && old;
  }

  /** Returns the time from which, without further news, capture no longer counts as busy. */
  public long until() {
    return until;
  }
}
