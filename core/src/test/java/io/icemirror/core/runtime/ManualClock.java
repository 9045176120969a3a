package io.icemirror.core.runtime;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Shows the time that a test gives it. */
public record ManualClock(LongSupplier time) implements Clock {
  @Override
  public long millis() {
    return time.getAsLong();
  }

  @Override
  public long nanos() {
    return SYSTEM.nanos();
  }

  @Override
  public void sleep(Duration length) throws InterruptedException {
    SYSTEM.sleep(length);
  }
}
