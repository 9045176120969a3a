package io.icemirror.operators.common;

import io.icemirror.core.runtime.Clock;

/**
 * The clock of the job's tasks. Flink makes those from their serialized form, so none is passed to
 * them.
 */
public final class JobClock {
  private JobClock() {}

  public static Clock get() {
    return Clock.SYSTEM;
  }
}
