package io.icemirror.operators.apply;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.control.CaptureStatus;
import io.icemirror.core.control.Lag;
import io.icemirror.core.control.StatusBoard;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import java.time.Duration;
import java.util.Optional;

/**
 * The state of the whole job at one time, from the same evidence as {@code status}. It depends on
 * no part that it judges.
 */
record HealthReading(long time, Lag lag, int failingLoops) {
  static final Duration INTERVAL = Duration.ofSeconds(2);

  /** Until there is evidence, the lag is at least as old as this job. */
  static HealthReading unknown(long startTime) {
    return new HealthReading(0, new Lag(startTime, false, Long.MAX_VALUE), 0);
  }

  /** Reads the storage. The lag stays as it is here if the log has not been dated yet. */
  HealthReading next(Lake lake, boolean hasSource) {
    StatusBoard board = lake.status();
    long now = lake.clock().millis();
    Optional<CaptureStatus> capture = board.read(CaptureStatus.PART, CaptureStatus.class);
    Optional<ApplyStatus> apply = board.read(ApplyStatus.PART, ApplyStatus.class);
    LogState log = lake.metaLog().refresh();
    Lag found =
        hasSource ? Lag.of(log, capture, apply).orElse(lag) : Lag.withoutSource(log, apply, now);
    return new HealthReading(now, found, board.failures().size());
  }

  Duration targetLag(long now) {
    return lag.ofTarget(moment(now));
  }

  Duration logLag(long now) {
    return lag.ofLog(moment(now));
  }

  /** The lag grows once the reading is overdue. */
  private long moment(long now) {
    return now - time > 2 * INTERVAL.toMillis() ? now : time;
  }
}
