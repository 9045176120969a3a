package io.icemirror.testkit.contract;

import io.icemirror.core.runtime.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The machine's clock, with a time of day that a test can move. Durations stay real. Thread-safe.
 */
public final class ShiftedClock implements Clock {
  private final AtomicLong aheadMillis = new AtomicLong();

  public void pass(Duration time) {
    aheadMillis.addAndGet(time.toMillis());
  }

  @Override
  public long millis() {
    return SYSTEM.millis() + aheadMillis.get();
  }

  @Override
  public long nanos() {
    return SYSTEM.nanos();
  }

  @Override
  public void sleep(Duration time) throws InterruptedException {
    SYSTEM.sleep(time);
  }
}
