package io.icemirror.files.commit;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.runtime.Loop;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.store.DefinitionStore;
import io.icemirror.files.store.Ledger;
import io.icemirror.files.store.Ledger.Segment;
import io.icemirror.files.store.Segments;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Merges the ledger's segments behind the committer, and deletes the files that it no longer names.
 */
final class LedgerCompactor implements AutoCloseable {
  /**
   * Segments are merged when this many of a size have gathered, so each record is rewritten seldom.
   */
  private static final int FAN_IN = 8;

  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

  /** Commands and the planner may still be reading a ledger that has been replaced. */
  private static final Duration GRACE = Duration.ofMinutes(10);

  /** A segment that is to take the place of neighbouring ones. It may be empty. */
  record Merge(List<Segment> replaced, Segment merged) {}

  private final Lake lake;
  private final String run;
  private final PipesConfig config;
  private final Names names;
  private final Segments segments;
  private final DefinitionStore definitions;
  private final Loop loop;
  private volatile Ledger logged = Ledger.EMPTY;
  private volatile Ledger proposed = Ledger.EMPTY;
  private volatile @Nullable Merge finished;
  private Map<String, Long> unnamedSince = Map.of();
  private long nextSweep;

  LedgerCompactor(Lake lake, String run, PipesConfig config, Names names) {
    this.lake = lake;
    this.run = run;
    this.config = config;
    this.names = names;
    segments = new Segments(lake);
    definitions = new DefinitionStore(lake);
    loop = new Loop("ledger compactor", SWEEP_INTERVAL, lake::status, this::round);
    loop.start();
  }

  void follow(Ledger ledger) {
    boolean moved = ledger.sequence() != logged.sequence();
    logged = ledger;
    if (moved && loop.failure() == null) {
      loop.wake();
    }
  }

  /** Keeps the files of a version that is on its way into the log. */
  void spare(Ledger ledger) {
    proposed = ledger;
  }

  /** Returns the last merge, which the log may have by now. */
  Optional<Merge> finished() {
    return Optional.ofNullable(finished);
  }

  @Override
  public void close() {
    loop.close();
  }

  private Duration round() {
    long now = lake.clock().millis();
    if (now >= nextSweep) {
      sweep(now);
      nextSweep = now + SWEEP_INTERVAL.toMillis();
    }
    List<Segment> all = logged.segments();
    if (finished().filter(waiting -> all.containsAll(waiting.replaced())).isEmpty()) {
      List<Segment> due = due(all);
      finished = due.isEmpty() ? null : merge(due, now);
    }
    return SWEEP_INTERVAL;
  }

  private Merge merge(List<Segment> due, long now) {
    try (HistoryRetention retention =
        new HistoryRetention(lake, config, names, definitions.read(), now)) {
      return new Merge(
          due,
          segments.write(
              out ->
                  segments.forEachAfter(
                      due,
                      0,
                      record -> {
                        if (retention.keeps(record)) {
                          out.accept(record);
                        }
                      })));
    }
  }

  /** The newest segment is never merged: its last record gives the next one its number. */
  private static List<Segment> due(List<Segment> all) {
    for (int end = all.size() - 1; end >= FAN_IN; end--) {
      int from = end - 1;
      long size = all.get(from).records();
      while (true) {
        int start = from;
        while (start > 0 && tier(all.get(start - 1).records()) <= tier(size)) {
          start--;
        }
        if (from - start < FAN_IN - 1) {
          break;
        }
        size += all.subList(start, from).stream().mapToLong(Segment::records).sum();
        from = start;
      }
      if (from < end - 1) {
        return all.subList(from, end);
      }
    }
    return List.of();
  }

  private static int tier(long records) {
    return (Long.SIZE - Long.numberOfLeadingZeros(records)) / 3;
  }

  /** It reads the log itself, since a job that has been superseded hears of no more commits. */
  private void sweep(long now) {
    Set<String> unnamed = new HashSet<>(lake.store().list(Segments.FOLDER).keySet());
    Ledger underWay = proposed;
    LogState state = lake.metaLog().refresh();
    if (!state.run().equals(run)) {
      return;
    }
    for (Ledger ledger : List.of(underWay, Ledger.of(state))) {
      ledger.segments().forEach(segment -> unnamed.remove(segment.path()));
      ledger.unpublished().forEach(unnamed::remove);
    }
    finished().ifPresent(merge -> unnamed.remove(merge.merged().path()));
    Map<String, Long> since = new HashMap<>();
    for (String path : unnamed) {
      long first = unnamedSince.getOrDefault(path, now);
      if (now - first > GRACE.toMillis()) {
        lake.store().delete(path);
      } else {
        since.put(path, first);
      }
    }
    unnamedSince = since;
  }
}
