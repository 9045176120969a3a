package io.icemirror.core.maintenance;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.log.Damage;
import io.icemirror.core.log.DamagedFileException;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.Operation.Collected;
import io.icemirror.core.model.Operation.Compacted;
import io.icemirror.core.model.Operation.Expired;
import io.icemirror.core.model.Operation.Merged;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Faults;
import io.icemirror.core.storage.Layout;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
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

  /** The events whose files are to become one. */
  private record Group(TableLog log, List<Event> events, boolean reloads) {}

  private final Lake lake;
  private final Clock clock;

  /** Each kind of work takes on nothing new after this long in one round. */
  private final Duration slice;

  private final Collector collector;
  private final FileMerger merger;
  private final Scrubber scrubber;
  private final Deque<Runnable> sweep = new ArrayDeque<>();
  private final List<Merged> proposed = new CopyOnWriteArrayList<>();
  private final Map<Integer, Long> failedAt = new ConcurrentHashMap<>();
  private long sweptEpoch = -1;
  private long sweptAt;
  private int nextTable;
  private boolean more;

  public Housekeeper(Lake lake) {
    this(lake, lake.clock());
  }

  public Housekeeper(Lake lake, Clock clock) {
    this.lake = lake;
    this.clock = clock;
    // A round waits for a commit, so there is at most one for all the files of a batch.
    this.slice =
        Collections.max(List.of(SHORTEST_SLICE, lake.config().batchInterval().dividedBy(3)));
    this.collector = new Collector(lake);
    this.merger = new FileMerger(lake);
    this.scrubber = new Scrubber(lake);
  }

  /** Returns whether an operation that {@link #work} returned may still be appended. */
  public static boolean stillValid(LogState state, Operation operation) {
    if (operation instanceof Merged merged) {
      TableLog log = state.tables().get(merged.table());
      // A file of an earlier epoch may have been deleted as an orphan.
      return log != null
          && Collector.epochOf(merged.file().path()).orElse(-1) == state.epoch()
          && (merged instanceof Compacted
              ? Compaction.mergeable(log, merged.replaced())
              : ReloadRuns.mergeable(log, merged.replaced()));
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

    Set<Integer> busy = proposed.stream().map(Merged::table).collect(Collectors.toSet());
    attempt("expire history", () -> expire(state, now, busy, operations));
    attempt("compact", () -> compact(state, now, busy));
    attempt("test the data files", () -> scrubber.work(state, now));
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
    List<Merged> over = proposed.stream().filter(each -> !stillValid(state, each)).toList();
    proposed.removeAll(over);
    Set<String> known = over.isEmpty() ? Set.of() : Collector.known(state);
    over.stream()
        .map(each -> each.file().path())
        .filter(path -> !known.contains(path))
        .forEach(collector::delete);
  }

  private long heldPosition() {
    return lake.status()
        .read(ApplyStatus.PART, ApplyStatus.class)
        .map(ApplyStatus::heldPosition)
        .orElse(0L);
  }

  private void expire(LogState state, long now, Set<Integer> busy, List<Operation> operations) {
    long held = heldPosition();
    long beforeTime = now - lake.config().retention().toMillis();
    long droppedBefore = Math.max(beforeTime, Retention.surplusDropsBefore(state));
    for (TableLog log : state.tables().values()) {
      long before =
          Retention.dropTime(log) < droppedBefore
              ? droppedBefore
              : Math.max(beforeTime, Retention.surplusCopiesBefore(log));
      Optional<Expired> due = Retention.due(log, before, held);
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
    long held = heldPosition();
    Duration retention = lake.config().retention();
    Deque<Group> groups = new ArrayDeque<>();
    for (TableLog log : logs) {
      if (!busy.contains(log.id()) && !failedAt.containsKey(log.id())) {
        Set<Event> taken = new HashSet<>();
        for (List<Event> events : ReloadRuns.groups(log, held, retention, merger::isBulky)) {
          groups.add(new Group(log, events, true));
          taken.addAll(events);
        }
        for (List<Event> events : Compaction.groups(log, retention, merger::isBulky)) {
          if (!taken.contains(events.get(0))) {
            groups.add(new Group(log, events, false));
          }
        }
      }
    }
    forSlice(
        groups,
        group -> {
          try {
            merge(group, state.epoch());
          } catch (RuntimeException e) {
            failedAt.put(group.log().id(), now);
            warn("compact " + group.log().current().shape().source(), e);
          }
        });
    nextTable = groups.isEmpty() ? 0 : groups.element().log().id();
  }

  private void merge(Group group, long epoch) {
    try {
      Optional<Merged> merged =
          group.reloads()
              ? merger.mergeReloads(group.log(), group.events(), epoch)
              : merger.merge(group.log(), group.events(), epoch);
      if (merged.isPresent()) {
        proposed.add(merged.get());
        Faults.reach(Faults.Point.AFTER_COMPACTION_WRITE);
      }
    } catch (DamagedFileException e) {
      Damage.report(lake, group.events().stream().map(Compaction::file).toList());
      throw e;
    }
  }

  private <T> void forSlice(Deque<T> queue, Consumer<T> action) {
    lake.store().parallel().drain(queue, clock.after(slice)::passed, action);
    more |= !queue.isEmpty();
  }

  private static void attempt(String what, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      warn(what, e);
    }
  }

  private static void warn(String what, RuntimeException failure) {
    if (!Thread.currentThread().isInterrupted()) {
      LOG.warn("Could not {}, and will try again: {}", what, MirrorException.describe(failure));
      LOG.debug("The cause", failure);
    }
  }
}
