package io.icemirror.postgres.values;

import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.values.Reading.Mode;

/** The dates and times that a field holds. */
enum TimeRange {
  /** Years 1 to 9999. Any other value is unfit, and its cell holds the nearer end. */
  CLAMPED,
  /** The same years, whose ends stand for the infinities. */
  ENDS_FOR_INFINITY,
  /** Postgres's own, less the last 29 years of its timestamps. */
  WIDE;

  static TimeRange of(Reading reading, TargetLimits limits) {
    if (reading.mode() != Mode.EXACT) {
      return CLAMPED;
    }
    return limits.wideTimes() ? WIDE : ENDS_FOR_INFINITY;
  }

  /** Returns how far from an end a value must be to need no more thought. */
  int margin() {
    return this == ENDS_FOR_INFINITY ? 1 : 0;
  }
}
