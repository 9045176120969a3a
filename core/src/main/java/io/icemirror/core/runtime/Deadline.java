package io.icemirror.core.runtime;

import java.time.Duration;

/** The end of a duration that began when a {@link Clock} made it. */
public final class Deadline {
  private final Clock clock;
  private final long startNanos;
  private final Duration length;

  Deadline(Clock clock, long startNanos, Duration length) {
    this.clock = clock;
    this.startNanos = startNanos;
    this.length = length;
  }

  public boolean passed() {
    return left().isZero();
  }

  /** Returns the time until the deadline; zero once it has passed. */
  public Duration left() {
    Duration left = length.minus(clock.since(startNanos));
    return left.isNegative() ? Duration.ZERO : left;
  }
}
