package io.icemirror.core.control;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.plan.FirstUnapplied;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The age of the oldest source commit that the target lacks, in its worst table. It holds times
 * rather than durations, so the lag grows for as long as no newer evidence takes its place. All
 * times are in milliseconds since 1970.
 *
 * @param loggedUntil the log has every commit before this time
 * @param caughtUp whether the source had no later commit at that time
 * @param appliedUntil the target tables have every logged commit before this time; {@link
 *     Long#MAX_VALUE} if they have all
 */
public record Lag(long loggedUntil, boolean caughtUp, long appliedUntil) {
  /** A sample, the look at the log and the next heartbeat together take less than this. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  /** Returns the lag of a mirror with a source; empty until a job has dated the log. */
  public static Optional<Lag> of(
      LogState log, Optional<CaptureStatus> capture, Optional<ApplyStatus> apply) {
    Watermarks marks = new Watermarks(capture.map(CaptureStatus::watermarks).orElse(List.of()));
    long logged = marks.newest().orElse(log.commitTime());
    if (logged == 0) {
      return Optional.empty();
    }
    boolean caughtUp = capture.filter(CaptureStatus::caughtUp).isPresent();
    return Optional.of(new Lag(logged, caughtUp, appliedUntil(log, marks, apply)));
  }

  /**
   * Returns the lag of a mirror that has only pipes, whose rows count from when they are logged.
   */
  public static Lag withoutSource(LogState log, Optional<ApplyStatus> apply, long now) {
    return new Lag(now, true, appliedUntil(log, Watermarks.NONE, apply));
  }

  /** Returns the position through which no table of the target lacks anything. */
  public static long worstPosition(LogState log, Optional<ApplyStatus> apply) {
    return log.tables().values().stream()
        .flatMap(table -> FirstUnapplied.of(table, shownAt(apply, table.id())).stream())
        .mapToLong(unapplied -> unapplied.position() - 1)
        .min()
        .orElse(log.position());
  }

  private static long appliedUntil(LogState log, Watermarks marks, Optional<ApplyStatus> apply) {
    return log.tables().values().stream()
        .flatMap(
            table ->
                FirstUnapplied.of(table, shownAt(apply, table.id()))
                    .map(
                        unapplied ->
                            table.kind() == TableKind.APPENDED
                                ? unapplied.time()
                                : start(unapplied, marks))
                    .stream())
        .min(Long::compare)
        .orElse(Long.MAX_VALUE);
  }

  private static long start(FirstUnapplied unapplied, Watermarks marks) {
    return Math.min(unapplied.time(), marks.at(unapplied.position() - 1).orElse(Long.MAX_VALUE));
  }

  private static long shownAt(Optional<ApplyStatus> apply, int table) {
    return apply.map(status -> status.shownAt(table)).orElse(0L);
  }

  /** Returns the age of the oldest commit that the log may lack. */
  public Duration ofLog(long now) {
    long age = Math.max(0, now - loggedUntil);
    return caughtUp && age <= FRESH.toMillis() ? Duration.ZERO : Duration.ofMillis(age);
  }

  /** Returns the age of the oldest commit that some target table may lack. */
  public Duration ofTarget(long now) {
    return Duration.ofMillis(Math.max(ofLog(now).toMillis(), now - appliedUntil));
  }
}
