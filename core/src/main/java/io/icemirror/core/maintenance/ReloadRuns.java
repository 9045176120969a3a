package io.icemirror.core.maintenance;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation.Changed;
import io.icemirror.core.model.Operation.Emptied;
import io.icemirror.core.model.Operation.Reloads;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Decides which files to merge in a part that is truncated and reloaded again and again. A merge
 * keeps every row of {@code $changes}, but not the moments of the truncates. So it takes only what
 * the target and its streams have passed, and only short-lived contents.
 */
final class ReloadRuns {
  /** Contents that last this long stay for time travel. The retention bounds their number. */
  private static final Duration LONG_LIVED = Duration.ofMinutes(15);

  /** The files between two truncates. */
  private record Reload(long startTime, List<Event> files) {
    long endTime() {
      return files.get(files.size() - 1).time();
    }

    boolean isShortLived(long truncateTime) {
      return truncateTime - startTime < LONG_LIVED.toMillis()
          || files.stream().anyMatch(event -> event.operation() instanceof Reloads);
    }

    long bytes(Predicate<LogFile> bulky) {
      return files.stream()
          .map(Compaction::file)
          .mapToLong(file -> bulky.test(file) ? Compaction.TIERS.largestBytes() : file.bytes())
          .sum();
    }
  }

  private ReloadRuns() {}

  /** Returns groups of events, none after {@code held}, whose files should each become one. */
  static List<List<Event>> groups(
      TableLog log, long held, Duration retention, Predicate<LogFile> bulky) {
    List<List<Event>> groups = new ArrayList<>();
    if (log.events().size() > 2 * Compaction.TIERS.fewest()) {
      for (List<Reload> run : runs(log, held)) {
        Compaction.TIERS
            .groups(
                run,
                reload -> reload.bytes(bulky),
                Reload::startTime,
                Reload::endTime,
                retention.toMillis() / Compaction.SPANS_PER_RETENTION)
            .forEach(group -> groups.add(files(group)));
      }
    }
    return groups;
  }

  /** Returns whether these files are neighbours in one run, in this order. */
  static boolean mergeable(TableLog log, List<Long> fileIds) {
    return Compaction.areNeighbours(
        runs(log, Long.MAX_VALUE).stream().map(ReloadRuns::files).toList(), fileIds);
  }

  private static List<Event> files(List<Reload> reloads) {
    return reloads.stream().flatMap(reload -> reload.files().stream()).toList();
  }

  /** Returns the longest sequences of one part's reloads with nothing else on the part between. */
  private static List<List<Reload>> runs(TableLog log, long held) {
    List<List<Reload>> runs = new ArrayList<>();
    Map<Long, List<Reload>> open = new HashMap<>();
    Map<Long, Reload> loading = new HashMap<>();
    for (Event event : log.events()) {
      if (event.position() > held) {
        break;
      }
      if (event.operation() instanceof Emptied emptied) {
        Reload ended = loading.put(emptied.part(), new Reload(event.time(), new ArrayList<>()));
        if (ended == null || !ended.isShortLived(event.time())) {
          open.remove(emptied.part());
        } else if (!ended.files().isEmpty()) {
          List<Reload> run = open.computeIfAbsent(emptied.part(), part -> new ArrayList<>());
          if (run.isEmpty()) {
            runs.add(run);
          }
          run.add(ended);
        }
      } else if (event.operation() instanceof Changed || event.operation() instanceof Reloads) {
        Reload reload = loading.get(Compaction.file(event).part());
        if (reload != null) {
          reload.files().add(event);
        }
      } else {
        event.part().ifPresentOrElse(loading::remove, loading::clear);
      }
    }
    return runs;
  }
}
