package io.icemirror.core.runtime;

import java.time.Duration;

/**
 * The one retry policy: pauses that double from a fifth of a second, with jitter, up to a limit.
 */
public final class Backoff {
  private static final long FIRST_MILLIS = 200;

  private final long limitMillis;
  private long nextMillis = FIRST_MILLIS;

  public Backoff(Duration limit) {
    this.limitMillis = limit.toMillis();
  }

  /** Returns how long to pause after one more failure. */
  public Duration next() {
    long millis = nextMillis;
    nextMillis = Math.min(limitMillis, millis * 2);
    return Duration.ofMillis((long) (millis * (0.75 + Math.random() / 4)));
  }

  public void pause(Clock clock) throws InterruptedException {
    clock.sleep(next());
  }

  /** Starts again from the shortest pause, after a success. */
  public void reset() {
    nextMillis = FIRST_MILLIS;
  }
}
