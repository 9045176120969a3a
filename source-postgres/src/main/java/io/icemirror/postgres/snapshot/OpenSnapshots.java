package io.icemirror.postgres.snapshot;

import io.icemirror.core.model.MirrorException;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.snapshot.CopyBoard.PartId;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Keeps exported snapshots for as long as copies need them and no statement of the application
 * waits for them. Used by one thread.
 */
final class OpenSnapshots {
  private static final int MOST_SNAPSHOTS = 3;

  private final CopyBoard board;
  private final LockWatch watch;
  private final LongConsumer onGivingWay;
  private final Consumer<MirrorException> onFailure;
  private final Map<Integer, ExportedSnapshot> byProcess = new HashMap<>();

  /** By the process that they made way for. A new snapshot would be in its way again. */
  private final Map<Integer, Set<PartId>> postponed = new HashMap<>();

  /**
   * {@code onGivingWay} is told the LSN of each snapshot that is closed for a waiting session, and
   * {@code onFailure} why it could not look for such sessions.
   */
  OpenSnapshots(
      CopyBoard board,
      LockWatch watch,
      LongConsumer onGivingWay,
      Consumer<MirrorException> onFailure) {
    this.onFailure = onFailure;
    this.board = board;
    this.watch = watch;
    this.onGivingWay = onGivingWay;
  }

  /** One more is allowed for a table that others wait for, or long first copies would hold all. */
  boolean hasRoom(boolean urgent) {
    return byProcess.size() < MOST_SNAPSHOTS + (urgent ? 1 : 0);
  }

  boolean isPostponed(PartId part) {
    return postponed.values().stream().anyMatch(parts -> parts.contains(part));
  }

  boolean contains(ExportedSnapshot snapshot) {
    return byProcess.containsValue(snapshot);
  }

  void add(ExportedSnapshot snapshot) throws SQLException {
    try {
      byProcess.put(
          Queries.first(snapshot.connection(), "SELECT pg_backend_pid()", row -> row.getInt(1))
              .orElseThrow(),
          snapshot);
    } catch (SQLException e) {
      snapshot.close();
      throw e;
    }
  }

  /** Closes the snapshots that are done with, notices lost ones, and gives way. */
  void tend() {
    for (ExportedSnapshot snapshot : List.copyOf(byProcess.values())) {
      if (!board.needs(snapshot.lsn()) || !isAlive(snapshot)) {
        close(snapshot, "the connection that held its snapshot was lost");
      }
    }
    giveWay();
  }

  /** Ends the copies and the snapshots that a session waits for, and the copies of no more use. */
  void giveWay() {
    List<Range> useless = board.uselessRanges();
    if (byProcess.isEmpty() && postponed.isEmpty() && useless.isEmpty()) {
      watch.disconnect();
      return;
    }
    try {
      for (int process : List.copyOf(postponed.keySet())) {
        if (!watch.isAtWork(process)) {
          postponed.remove(process);
        }
      }
      for (LockWatch.Wait wait : watch.waits()) {
        giveWayTo(wait);
      }
      for (Range range : useless) {
        watch.endCopierOf(range);
      }
    } catch (SQLException e) {
      onFailure.accept(PostgresConnector.explain("look for sessions that wait on a copy", e));
    } catch (MirrorException e) {
      onFailure.accept(e);
    }
  }

  private void giveWayTo(LockWatch.Wait wait) throws SQLException {
    ExportedSnapshot snapshot = byProcess.get(wait.blocker());
    if (snapshot != null) {
      String reason =
          "it gave way to process %d, whose command (such as CREATE INDEX CONCURRENTLY) waits for every older snapshot"
              .formatted(wait.waiter());
      List<PartId> unfinished = close(snapshot, reason);
      postponed.computeIfAbsent(wait.waiter(), key -> new HashSet<>()).addAll(unfinished);
      onGivingWay.accept(snapshot.lsn());
    } else if (wait.copy() != null) {
      board.interrupt(
          wait.copy(), "it gave way to process %d, which needs a lock".formatted(wait.waiter()));
      watch.endCopier(wait.blocker());
    }
  }

  /** A part that is copied whole stays. Ranges of two snapshots would not add up to one state. */
  private List<PartId> close(ExportedSnapshot snapshot, String reason) {
    List<PartId> unfinished = board.abandon(snapshot.lsn(), reason);
    snapshot.close();
    byProcess.values().remove(snapshot);
    return unfinished;
  }

  private static boolean isAlive(ExportedSnapshot snapshot) {
    try {
      return Queries.holds(snapshot.connection(), "SELECT true");
    } catch (SQLException e) {
      return false;
    }
  }
}
