package io.icemirror.core.maintenance;

import io.icemirror.core.log.Tiers;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Decides which change files to merge. */
final class Compaction {
  static final Tiers TIERS = new Tiers(16, 256, 32 << 20);

  /** A file expires with its last row, so its first may stay this share of the retention longer. */
  static final int SPANS_PER_RETENTION = 4;

  /** Pipes give a file's absent fields their defaults, so only files that agree on them mix. */
  private record Kind(long part, int shapeVersion, List<Integer> absent) {}

  private record Timed(Event event, long start) {}

  private Compaction() {}

  /** Returns groups of {@code Changed} events whose files should each become one. */
  static List<List<Event>> groups(TableLog log, Duration retention, Predicate<LogFile> bulky) {
    if (log.events().size() < TIERS.fewest()) {
      return List.of();
    }
    // A compacted file has the time of its last rows. Its first are no older than the event before.
    NavigableMap<Long, Long> times = new TreeMap<>(Map.of(0L, 0L));
    log.events().forEach(event -> times.put(event.position(), event.time()));
    List<List<Event>> groups = new ArrayList<>();
    for (List<Event> run : runs(log)) {
      List<Timed> timed = new ArrayList<>();
      for (Event event : run) {
        long first = file(event).firstPosition();
        timed.add(new Timed(event, first == 0 ? event.time() : times.floorEntry(first).getValue()));
      }
      TIERS
          .groups(
              timed,
              each ->
                  bulky.test(file(each.event()))
                      ? TIERS.largestBytes()
                      : file(each.event()).bytes(),
              Timed::start,
              each -> each.event().time(),
              retention.toMillis() / SPANS_PER_RETENTION)
          .forEach(group -> groups.add(group.stream().map(Timed::event).toList()));
    }
    return groups;
  }

  /** Returns whether these files are neighbours in one run, in this order. */
  static boolean mergeable(TableLog log, List<Long> fileIds) {
    return areNeighbours(runs(log), fileIds);
  }

  static boolean areNeighbours(List<List<Event>> runs, List<Long> fileIds) {
    return runs.stream()
        .map(run -> run.stream().map(event -> file(event).id()).toList())
        .anyMatch(ids -> Collections.indexOfSubList(ids, fileIds) >= 0);
  }

  static LogFile file(Event event) {
    return event.files().get(0);
  }

  /**
   * Returns the longest sequences of one part's change files with nothing else on the part between.
   */
  private static List<List<Event>> runs(TableLog log) {
    List<List<Event>> runs = new ArrayList<>();
    Map<Long, List<Event>> open = new HashMap<>();
    for (Event event : log.events()) {
      if (!(event.operation() instanceof Operation.Changed changed)) {
        event.part().ifPresentOrElse(open::remove, open::clear);
        continue;
      }
      List<Event> run = open.get(changed.file().part());
      if (run == null || !kind(log, file(run.get(0))).equals(kind(log, changed.file()))) {
        run = new ArrayList<>();
        runs.add(run);
        open.put(changed.file().part(), run);
      }
      run.add(event);
    }
    return runs;
  }

  private static Kind kind(TableLog log, LogFile file) {
    return new Kind(
        file.part(),
        file.shapeVersion(),
        log.kind() == TableKind.APPENDED ? file.unchanged() : List.of());
  }
}
