package io.icemirror.postgres;

import io.icemirror.core.runtime.Clock;
import java.time.Duration;

/** A clock that moves only when a test, or a sleep, moves it. */
public final class SteppedClock implements Clock {
  private Duration passed = Duration.ZERO;

  @Override
  public long millis() {
    return passed.toMillis();
  }

  @Override
  public long nanos() {
    return passed.toNanos();
  }

  @Override
  public void sleep(Duration time) {
    passed = passed.plus(time);
  }
}
