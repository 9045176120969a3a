package io.icemirror.postgres.snapshot;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableState;
import io.icemirror.core.plan.Gaps;
import io.icemirror.core.runtime.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides when to give up on a table's snapshots. A table is given up when its copies keep coming
 * to nothing, or when it holds the other tables and cannot be copied at all. Used by one thread.
 */
final class CopyFailures {
  /** How long a table is copied again and again, from its first loss, before it is given up. */
  static final Duration RETRYING = Duration.ofSeconds(20);

  /** How long the other tables wait for a lock or a transaction that is in a copy's way. */
  static final Duration WAITING = Duration.ofMinutes(2);

  private static final int FEWEST_TRIES = 3;

  /** One snapshot that was spent on these tables, when the log was at this position. */
  private record Try(long lsn, long position, long time, Set<Integer> tables) {}

  private final Clock clock;
  private final List<Try> tries = new ArrayList<>();
  private final Map<Integer, Long> blockedSince = new HashMap<>();
  private LogState log = LogState.empty("", "");
  private Gaps gaps = new Gaps(log);
  private boolean anyTableFollows;

  CopyFailures(Clock clock) {
    this.clock = clock;
  }

  /** Takes a newer state of the log. */
  void follow(LogState newer) {
    if (newer.epoch() != log.epoch()) {
      tries.clear();
      blockedSince.clear();
    }
    log = newer;
    gaps = new Gaps(newer);
    anyTableFollows = newer.mirroredTables().stream().anyMatch(TableState::valid);
    tries.removeIf(
        past ->
            past.position() < gaps.heldFrom()
                && past.tables().stream().noneMatch(table -> isInOpenGap(past, table)));
    blockedSince.keySet().removeIf(table -> gaps.openFor(table).isEmpty());
  }

  /**
   * Notes that a snapshot is spent on a table. While the stream has yet to reach the last such
   * snapshot, the fault may be that the log is behind, and so this one does not count.
   */
  void tried(int table, long lsn) {
    if (tries.stream()
        .anyMatch(
            past -> past.lsn() > log.endLsn() && past.lsn() != lsn && countsFor(past, table))) {
      return;
    }
    if (tries.isEmpty() || tries.get(tries.size() - 1).lsn() != lsn) {
      tries.add(new Try(lsn, log.position(), clock.nanos(), new HashSet<>()));
    }
    tries.get(tries.size() - 1).tables().add(table);
  }

  /** Takes back a try that made way for the application, unless other tables wait meanwhile. */
  void excuse(long lsn) {
    tries.stream()
        .filter(past -> past.lsn() == lsn)
        .forEach(past -> past.tables().removeIf(table -> !holdsOthers(table)));
  }

  /** Returns whether a table that needs yet another snapshot has had enough of them. */
  boolean isExhausted(int table) {
    List<Try> lost = tries.stream().filter(past -> countsFor(past, table)).toList();
    return lost.size() >= FEWEST_TRIES && clock.nanos() - lost.get(1).time() >= RETRYING.toNanos();
  }

  /** Notes that a table's copy cannot go on, and returns whether others have waited too long. */
  boolean blocks(int table, Duration patience) {
    long now = clock.nanos();
    return holdsOthers(table)
        && now - blockedSince.computeIfAbsent(table, key -> now) >= patience.toNanos();
  }

  void unblock(int table) {
    blockedSince.remove(table);
  }

  /** Starts to count anew, so that a table is given up once. */
  void forget(int table) {
    tries.stream()
        .filter(past -> countsFor(past, table))
        .toList()
        .forEach(past -> past.tables().removeIf(other -> other == table || isDropped(other)));
    unblock(table);
  }

  boolean holdsOthers(int table) {
    return anyTableFollows && gaps.openFor(table).filter(Gaps.Gap::holds).isPresent();
  }

  /**
   * A copy that was finished is lost too if no target could stop after it, unless one other table
   * is to blame for that. A new table inherits the losses of those that were dropped in that
   * stretch, because a table that is rebuilt is a new table every time.
   */
  private boolean countsFor(Try past, int table) {
    Gaps.Gap gap = gaps.openFor(table).orElse(null);
    if (gap == null) {
      return false;
    }
    boolean own = past.tables().contains(table);
    if (past.position() >= gap.from()) {
      return own;
    }
    return gap.holds()
        && past.position() >= gaps.heldFrom()
        && (own || (gap.first() && past.tables().stream().anyMatch(this::isDropped)))
        && past.position() < gaps.heldByOthersFrom(table);
  }

  private boolean isInOpenGap(Try past, int table) {
    return gaps.openFor(table).filter(gap -> past.position() >= gap.from()).isPresent();
  }

  private boolean isDropped(int table) {
    TableLog found = log.tables().get(table);
    return found == null || found.current().life() == TableState.Life.DROPPED;
  }
}
