package io.icemirror.core.maintenance;

import io.icemirror.core.log.Damage;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Reads all the data files of a local log, slowly, to find damage that left no other trace. Object
 * stores do that themselves, and charge for each read.
 */
final class Scrubber {
  private static final Duration INTERVAL = Duration.ofHours(6);
  private static final long BYTES_PER_SECOND = 8 << 20;
  private static final long MOST_BYTES_PER_ROUND = 64 << 20;

  private final Lake lake;
  private final Deque<LogFile> left = new ArrayDeque<>();
  private long nextPass;
  private long nextRound;

  Scrubber(Lake lake) {
    this.lake = lake;
  }

  void work(LogState state, long now) {
    if (!lake.store().isLocal() || now < nextRound) {
      return;
    }
    if (left.isEmpty() && now >= nextPass) {
      state.tables().values().forEach(log -> left.addAll(log.files()));
      nextPass = now + INTERVAL.toMillis();
    }
    List<LogFile> files = new ArrayList<>();
    long bytes = 0;
    while (!left.isEmpty() && bytes < MOST_BYTES_PER_ROUND) {
      files.add(left.element());
      bytes += left.remove().bytes();
    }
    nextRound = now + 1000 * bytes / BYTES_PER_SECOND;
    Damage.report(lake, files);
  }
}
