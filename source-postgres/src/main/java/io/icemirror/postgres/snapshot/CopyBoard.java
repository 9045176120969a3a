package io.icemirror.postgres.snapshot;

import static java.util.stream.Collectors.toSet;

import io.icemirror.core.control.SnapshotStatus;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableState;
import io.icemirror.core.runtime.Backoff;
import io.icemirror.core.runtime.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The copies under way, and which of their ranges are waiting, running or done. Thread-safe. */
final class CopyBoard {
  /** One part of one table. */
  record PartId(int table, long part) {}

  /** A range has ended: copied, or else stopped by something that may pass. */
  record News(int table, @Nullable String obstacle) {}

  private record RangeId(PartId part, long lsn, int index) {}

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

  private static final class Attempt {
    private final Range.Copy copy;
    private final List<Range> ranges;
    private final Deque<Range> waiting;
    private final boolean urgent;
    private long wantedAt;
    private int done;
    private long rows;
    private long pagesDone;

    Attempt(List<Range> ranges, boolean urgent) {
      this.urgent = urgent;
      this.copy = ranges.get(0).copy();
      this.wantedAt = copy.wantedAt();
      this.ranges = ranges;
      this.waiting = new ArrayDeque<>(ranges);
    }

    boolean needs(long lsn) {
      return copy.lsn() == lsn && done < ranges.size();
    }
  }

  private static final class Trouble {
    private final Backoff backoff = new Backoff(LONGEST_PAUSE);
    private @Nullable String error;
    private long retryAt;
  }

  private final Clock clock;
  private final Map<PartId, Attempt> attempts = new HashMap<>();
  private final Map<PartId, Trouble> troubles = new HashMap<>();
  private final Map<RangeId, Range> running = new HashMap<>();
  private final Map<RangeId, String> interruptions = new HashMap<>();
  private final List<News> news = new ArrayList<>();

  /** By table, why its last attempt came to nothing. */
  private final Map<Integer, String> losses = new HashMap<>();

  private Map<PartId, TableState> wanted = Map.of();

  CopyBoard(Clock clock) {
    this.clock = clock;
  }

  /**
   * Takes a newer state of the log, and forgets the parts that are no longer wanted as they were.
   */
  synchronized void follow(LogState log, Map<PartId, TableState> nowWanted) {
    running.values().removeIf(range -> range.copy().epoch() != log.epoch());
    interruptions.keySet().retainAll(running.keySet());
    troubles.keySet().removeIf(part -> wantedAt(nowWanted, part) != wantedAt(wanted, part));
    troubles.keySet().retainAll(nowWanted.keySet());
    wanted = nowWanted;
    for (PartId part : List.copyOf(attempts.keySet())) {
      Attempt attempt = Objects.requireNonNull(attempts.get(part));
      // The snapshot has seen all that the log holds, and so it serves a later request as well.
      if (log.endLsn() <= attempt.copy.lsn()) {
        attempt.wantedAt = wantedAt(wanted, part);
      }
      TableState table = wanted.get(part);
      if (table == null) {
        attempts.remove(part);
      } else if (attempt.copy.epoch() != log.epoch()) {
        lose(part, "the job restarted");
      } else if (attempt.wantedAt != wantedAt(wanted, part)) {
        lose(part, Objects.requireNonNull(table.parts().get(part.part())).reason());
      } else if (!table.shape().isGivenBy(attempt.copy.fields().shape().fieldIds())) {
        lose(part, "its columns changed");
      }
    }
    losses.keySet().retainAll(wanted.keySet().stream().map(PartId::table).collect(toSet()));
  }

  /** Returns the parts to start now. */
  synchronized List<PartId> due() {
    return wanted.keySet().stream()
        .filter(part -> !attempts.containsKey(part) && rested(part))
        .toList();
  }

  /** A part is {@code urgent} if other tables wait for it. */
  synchronized void start(PartId part, List<Range> ranges, boolean urgent) {
    attempts.put(part, new Attempt(ranges, urgent));
    Trouble trouble = troubles.get(part);
    if (trouble != null) {
      // The pauses go on growing until a range succeeds.
      trouble.error = null;
    }
  }

  synchronized void fail(PartId part, String error) {
    Trouble trouble = troubles.computeIfAbsent(part, key -> new Trouble());
    trouble.error = error;
    trouble.retryAt = clock.nanos() + trouble.backoff.next().toNanos();
  }

  /** Returns why a part was last tried in vain, as far as that is known. */
  synchronized Optional<String> lastFailure(PartId part) {
    return Optional.ofNullable(troubles.get(part))
        .map(trouble -> trouble.error)
        .or(() -> Optional.ofNullable(losses.get(part.table())));
  }

  /** Lets failed parts be tried at once, because what they waited for may have come. */
  synchronized void hurry(Predicate<PartId> which) {
    troubles.keySet().removeIf(part -> !attempts.containsKey(part) && which.test(part));
  }

  /**
   * Returns a range of an urgent part, and of the smallest, so that it queues behind no large one.
   */
  synchronized Optional<Range> next() {
    return attempts.entrySet().stream()
        .filter(entry -> !entry.getValue().waiting.isEmpty() && rested(entry.getKey()))
        .map(Map.Entry::getValue)
        .min(
            Comparator.<Attempt, Boolean>comparing(attempt -> !attempt.urgent)
                .thenComparingLong(attempt -> attempt.copy.pages()))
        .map(attempt -> run(attempt.waiting.remove()));
  }

  private Range run(Range range) {
    Range.Copy copy = range.copy();
    running.put(
        new RangeId(new PartId(copy.table(), copy.part()), copy.lsn(), range.index()), range);
    return range;
  }

  synchronized void finish(Range.Result result) {
    PartId part = new PartId(result.table(), result.part());
    RangeId id = new RangeId(part, result.lsn(), result.index());
    running.remove(id);
    String interruption = interruptions.remove(id);
    Attempt attempt = attemptOf(id);
    if (attempt == null) {
      return;
    }
    Range range = attempt.ranges.get(result.index());
    if (result.error() == null) {
      attempt.done++;
      attempt.rows += result.rows();
      attempt.pagesDone += range.pages();
      troubles.remove(part);
      news.add(new News(part.table(), null));
      return;
    }
    String error = interruption == null ? result.error() : interruption;
    fail(part, error);
    if (result.hopeless()) {
      lose(part, error);
    } else {
      news.add(new News(part.table(), error));
      attempt.waiting.addFirst(range);
    }
  }

  /** Returns, once, what has come of ranges. */
  synchronized List<News> takeNews() {
    List<News> taken = List.copyOf(news);
    news.clear();
    return taken;
  }

  /** Notes why the copier with this statement is about to lose its connection. */
  synchronized void interrupt(String statement, String reason) {
    running.forEach(
        (id, range) -> {
          if (statement.contains(range.label())) {
            interruptions.put(id, reason);
          }
        });
  }

  /** Returns the ranges that are still being copied for attempts that have been given up. */
  synchronized List<Range> uselessRanges() {
    return running.entrySet().stream()
        .filter(entry -> attemptOf(entry.getKey()) == null)
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Returns whether some range has yet to be copied from the snapshot at this LSN. */
  synchronized boolean needs(long lsn) {
    return attempts.values().stream().anyMatch(attempt -> attempt.needs(lsn));
  }

  /** Gives up, and returns, the parts that have yet to be copied from a snapshot that is gone. */
  synchronized List<PartId> abandon(long lsn, String reason) {
    List<PartId> parts =
        attempts.entrySet().stream()
            .filter(entry -> entry.getValue().needs(lsn))
            .map(Map.Entry::getKey)
            .toList();
    parts.forEach(troubles::remove);
    parts.forEach(part -> lose(part, reason));
    return parts;
  }

  synchronized Map<Integer, SnapshotStatus.Progress> progress() {
    Map<Integer, SnapshotStatus.Progress> tables = new TreeMap<>();
    Set<Integer> begun = attempts.keySet().stream().map(PartId::table).collect(toSet());
    losses.forEach(
        (table, reason) -> {
          String verb = begun.contains(table) ? "began again" : "will begin again";
          tables.put(table, new SnapshotStatus.Progress(0, 0, 0, verb + " because " + reason));
        });
    attempts.forEach(
        (part, attempt) ->
            tables.merge(
                part.table(),
                new SnapshotStatus.Progress(
                    attempt.rows, attempt.pagesDone, attempt.copy.pages(), null),
                CopyBoard::sum));
    troubles.forEach(
        (part, trouble) ->
            tables.merge(
                part.table(), new SnapshotStatus.Progress(0, 0, 0, trouble.error), CopyBoard::sum));
    return tables;
  }

  private static SnapshotStatus.Progress sum(
      SnapshotStatus.Progress one, SnapshotStatus.Progress other) {
    return new SnapshotStatus.Progress(
        one.rows() + other.rows(),
        one.pagesDone() + other.pagesDone(),
        one.pages() + other.pages(),
        other.error() == null ? one.error() : other.error());
  }

  private void lose(PartId part, String reason) {
    attempts.remove(part);
    losses.put(part.table(), reason);
  }

  private @Nullable Attempt attemptOf(RangeId range) {
    Attempt attempt = attempts.get(range.part());
    return attempt != null && attempt.copy.lsn() == range.lsn() ? attempt : null;
  }

  private static long wantedAt(Map<PartId, TableState> wanted, PartId part) {
    TableState table = wanted.get(part);
    return table == null ? 0 : Objects.requireNonNull(table.parts().get(part.part())).wantedAt();
  }

  private boolean rested(PartId part) {
    Trouble trouble = troubles.get(part);
    return trouble == null || clock.nanos() - trouble.retryAt >= 0;
  }
}
