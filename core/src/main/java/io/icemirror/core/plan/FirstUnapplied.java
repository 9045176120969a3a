package io.icemirror.core.plan;

import io.icemirror.core.model.TableLog;
import java.util.Optional;

/**
 * The start of what a target's table lacks.
 *
 * @param position the table lacks nothing that was logged before this position
 * @param time no later than when the first event that it lacks was logged
 */
public record FirstUnapplied(long position, long time) {
  /** Returns what a table lacks that is shown as of a position; empty if it lacks nothing. */
  public static Optional<FirstUnapplied> of(TableLog table, long shownAt) {
    long position = Long.MAX_VALUE;
    long time = Long.MAX_VALUE;
    if (table.expiredThrough() > shownAt) {
      position = shownAt + 1;
      time = table.expiredTime();
    }
    for (TableLog.Event event : table.events()) {
      if (event.position() > shownAt && TableTimeline.matters(event)) {
        position = Math.min(position, Math.max(shownAt + 1, event.firstPosition()));
        time = Math.min(time, event.time());
      }
    }
    return position == Long.MAX_VALUE
        ? Optional.empty()
        : Optional.of(new FirstUnapplied(position, time));
  }
}
