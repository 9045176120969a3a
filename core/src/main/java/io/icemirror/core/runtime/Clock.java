package io.icemirror.core.runtime;

import java.time.Duration;
import java.time.Instant;

/** The time, as all of the product reads it. It is passed in, so that a test can move it. */
public interface Clock {
  /** The machine's clock. Only code that starts a job or a command names it. */
  Clock SYSTEM =
      new Clock() {
        @Override
        public long millis() {
          return System.currentTimeMillis();
        }

        @Override
        public long nanos() {
          return System.nanoTime();
        }

        @Override
        public void sleep(Duration time) throws InterruptedException {
          Thread.sleep(Math.max(0, time.toMillis()));
        }
      };

  /** Returns the milliseconds since 1970, for times that are stored or shown. */
  long millis();

  /** Returns nanoseconds from an arbitrary start. They never go back, so they measure durations. */
  long nanos();

  void sleep(Duration time) throws InterruptedException;

  default Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  /** Returns the time that has passed since {@link #nanos} gave this value. */
  default Duration since(long startNanos) {
    return Duration.ofNanos(nanos() - startNanos);
  }

  default Deadline after(Duration time) {
    return new Deadline(this, nanos(), time);
  }
}
