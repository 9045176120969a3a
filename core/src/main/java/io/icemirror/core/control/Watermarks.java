package io.icemirror.core.control;

import io.icemirror.core.control.CaptureStatus.Watermark;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Dates the log's positions by the source's commits. An entry's own time cannot do that: after a
 * stop or in a backlog, its transactions are much older than the entry. Immutable.
 */
public record Watermarks(List<Watermark> all) {
  public static final Watermarks NONE = new Watermarks(List.of());

  private static final int MOST = 48;

  public Watermarks {
    all = List.copyOf(all);
  }

  /** Returns a time before which every commit is in the log through the position. */
  public OptionalLong at(long position) {
    return all.stream()
        .filter(mark -> mark.position() <= position)
        .mapToLong(Watermark::time)
        .max();
  }

  public OptionalLong newest() {
    return at(Long.MAX_VALUE);
  }

  /** Adds that the log, which ends at the position, has every commit before the time. */
  public Watermarks with(long position, long time) {
    if (time <= newest().orElse(0)) {
      return this;
    }
    List<Watermark> marks = new ArrayList<>(all);
    marks.removeIf(mark -> mark.position() >= position);
    marks.add(new Watermark(position, time));
    return new Watermarks(marks);
  }

  public boolean crowded() {
    return all.size() > MOST;
  }

  /**
   * Returns fewer watermarks, which still date the position that the target's worst table has. A
   * later position may get an earlier date than before, which can only overstate a lag.
   */
  public Watermarks thinned(long worstPosition) {
    long needed = at(worstPosition).orElse(0);
    List<Watermark> marks = new ArrayList<>(all);
    marks.removeIf(mark -> mark.time() < needed);
    while (marks.size() > MOST * 2 / 3) {
      int densest = 1;
      for (int i = 2; i < marks.size() - 1; i++) {
        densest = gapWithout(marks, i) < gapWithout(marks, densest) ? i : densest;
      }
      marks.remove(densest);
    }
    return new Watermarks(marks);
  }

  private static long gapWithout(List<Watermark> marks, int index) {
    return marks.get(index + 1).time() - marks.get(index - 1).time();
  }
}
