package io.icemirror.core.log;

import io.icemirror.core.model.Faults;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.Operation.Collected;
import io.icemirror.core.model.Operation.Compacted;
import io.icemirror.core.model.Operation.Expired;
import io.icemirror.core.model.TableLog;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the log from growing with its age. It does the slow work beside the committer, and hands it
 * the operations to append. For one thread.
 */
public final class Housekeeper {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);
  private static final Duration IDLE_PAUSE = Duration.ofSeconds(5);
  private static final Duration BUSY_PAUSE = Duration.ofMillis(500);
  private static final Duration SWEEP_INTERVAL = Duration.ofHours(1);
  private static final Duration RETRY_INTERVAL = Duration.ofMinutes(1);

  private static final Duration SHORTEST_SLICE = Duration.ofMillis(500);

  private final Lake lake;
  private final Clock clock;

  /** Each kind of work takes on nothing new after this long in one round. */
  private final Duration slice;

  private final Collector collector;
  private final FileMerger merger;
  private final Deque<Runnable> sweep = new ArrayDeque<>();
  private final List<Compacted> proposed = new CopyOnWriteArrayList<>();
  private final Map<Integer, Long> failedAt = new ConcurrentHashMap<>();
  private long sweptEpoch = -1;
  private long sweptAt;
  private int nextTable;
  private boolean more;

  public Housekeeper(Lake lake) {
    this(lake, Clock.systemUTC());
  }

  public Housekeeper(Lake lake, Clock clock) {
    this.lake = lake;
    this.clock = clock;
    // A round waits for a commit, so there is at most one for all the files of a batch.
    this.slice =
        Collections.max(List.of(SHORTEST_SLICE, lake.config().batchInterval().dividedBy(3)));
    this.collector = new Collector(lake);
    this.merger = new FileMerger(lake);
  }

  /** Returns whether an operation that {@link #work} returned may still be appended. */
  public static boolean stillValid(LogState state, Operation operation) {
    if (operation instanceof Compacted compacted) {
      TableLog log = state.tables().get(compacted.table());
      // A file of an earlier epoch may have been deleted as an orphan.
      return log != null
          && Collector.epochOf(compacted.file().path()).orElse(-1) == state.epoch()
          && Compaction.mergeable(log, compacted.replaced());
    }
    if (operation instanceof Expired expired) {
      TableLog log = state.tables().get(expired.table());
      return log != null && Retention.permitted(log, expired.through()) == expired.through();
    }
    return operation instanceof Collected;
  }

  /**
   * Runs one bounded round. The operations that it returns are independent of each other. Work that
   * fails is logged and tried again later, so that deleting can go on while the disk is full.
   */
  public List<Operation> work(LogState state) {
    more = false;
    long now = clock.millis();
    List<Operation> operations = new ArrayList<>();
    attempt("delete garbage", () -> collect(state, now, operations));
    attempt("delete orphans", () -> sweep(state, now));
    attempt("settle compactions", () -> settle(state));

    Set<Integer> busy = proposed.stream().map(Compacted::table).collect(Collectors.toSet());
    attempt("expire history", () -> expire(state, now, busy, operations));
    attempt("compact", () -> compact(state, now, busy));
    operations.addAll(proposed);
    return operations;
  }

  /** Returns how long to rest before the next round. */
  public Duration pause() {
    return more ? BUSY_PAUSE : IDLE_PAUSE;
  }

  private void collect(LogState state, long now, List<Operation> operations) {
    Deque<String> unneeded = new ArrayDeque<>(collector.unneeded(state, now));
    List<String> deleted = Collections.synchronizedList(new ArrayList<>());
    forSlice(
        unneeded,
        path -> {
          collector.delete(path);
          deleted.add(path);
        });
    if (!deleted.isEmpty()) {
      operations.add(new Collected(List.copyOf(deleted)));
    }
  }

  private void sweep(LogState state, long now) {
    if (state.epoch() != sweptEpoch
        || (sweep.isEmpty() && now - sweptAt >= SWEEP_INTERVAL.toMillis())) {
      sweep.clear();
      collector.orphans(state).forEach(path -> sweep.add(() -> collector.delete(path)));
      sweep.add(() -> collector.sweepTemporary(now));
      sweep.add(() -> collector.sweepTable(lake.metaLogName(), Layout.META));
      sweep.add(() -> collector.sweepTable(PublishedTable.name(lake), Layout.PUBLISHED));
      for (int id : state.tables().keySet()) {
        sweep.add(() -> collector.sweepTable(lake.changeLogName(id), Layout.changes(id)));
      }
      sweptEpoch = state.epoch();
      sweptAt = now;
    }
    forSlice(sweep, Runnable::run);
  }

  /** Forgets the compactions that the log has, and deletes those that it can no longer take. */
  private void settle(LogState state) {
    List<Compacted> over = proposed.stream().filter(each -> !stillValid(state, each)).toList();
    proposed.removeAll(over);
    Set<String> known = over.isEmpty() ? Set.of() : Collector.known(state);
    over.stream()
        .map(each -> each.file().path())
        .filter(path -> !known.contains(path))
        .forEach(collector::delete);
  }

  private void expire(LogState state, long now, Set<Integer> busy, List<Operation> operations) {
    long held =
        lake.status()
            .read(ApplyStatus.PART, ApplyStatus.class)
            .map(ApplyStatus::heldPosition)
            .orElse(0L);
    long beforeTime = now - lake.config().retention().toMillis();
    for (TableLog log : state.tables().values()) {
      Optional<Expired> due = Retention.due(log, beforeTime, held);
      if (due.isPresent() && busy.add(log.id())) {
        operations.add(due.get());
      }
    }
  }

  private void compact(LogState state, long now, Set<Integer> busy) {
    failedAt.values().removeIf(time -> now - time >= RETRY_INTERVAL.toMillis());
    // Tables take turns, so that a few busy ones do not keep the others waiting.
    List<TableLog> logs = new ArrayList<>(state.tables().tailMap(nextTable).values());
    logs.addAll(state.tables().headMap(nextTable).values());
    Deque<Map.Entry<Integer, List<TableLog.Event>>> groups = new ArrayDeque<>();
    for (TableLog log : logs) {
      if (!busy.contains(log.id()) && !failedAt.containsKey(log.id())) {
        Compaction.groups(log, lake.config().retention(), merger::isBulky)
            .forEach(group -> groups.add(Map.entry(log.id(), group)));
      }
    }
    forSlice(
        groups,
        group -> {
          TableLog log = state.table(group.getKey());

          Runnable merge =
              () ->
                  merger
                      .merge(log, group.getValue(), state.epoch())
                      .ifPresent(
                          compacted -> {
                            proposed.add(compacted);
                            Faults.reach(Faults.Point.AFTER_COMPACTION_WRITE);
                          });
          if (!attempt("compact " + log.current().shape().source(), merge)) {
            failedAt.put(log.id(), now);
          }
        });
    nextTable = groups.isEmpty() ? 0 : groups.element().getKey();
  }

  private <T> void forSlice(Deque<T> queue, Consumer<T> action) {
    lake.store().workers().drain(queue, slice, action);
    more |= !queue.isEmpty();
  }

  private static boolean attempt(String what, Runnable work) {
    try {
      work.run();
      return true;
    } catch (RuntimeException e) {
      if (!Thread.currentThread().isInterrupted()) {
        LOG.warn("Could not {}, and will try again: {}", what, MirrorException.describe(e));
        LOG.debug("The cause", e);
      }
      return false;
    }
  }
}
