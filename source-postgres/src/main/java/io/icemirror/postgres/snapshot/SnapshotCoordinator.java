package io.icemirror.postgres.snapshot;

import io.icemirror.core.control.SnapshotStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableState;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Deadline;
import io.icemirror.core.runtime.Faults;
import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.schema.Origin;
import io.icemirror.postgres.snapshot.CopyBoard.PartId;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows the meta log, and turns each snapshot that it asks for into ranges for the copiers. */
public final class SnapshotCoordinator implements AutoCloseable {
  private static final long STATUS_MILLIS = 1_000;
  private static final Duration BUSY_POLL = Duration.ofMillis(100);

  /** A table that has just needed a snapshot is likely to need another. */
  private static final Duration ALERTNESS = Duration.ofSeconds(15);

  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String OUTRUN = "it is rewritten or rebuilt faster than it can be copied";

  private final InstalledNames names;
  private final String run;
  private final LogConfig log;
  private final Runnable onWork;
  private final SourceConfig config;
  private final Sessions sessions;
  private final Clock clock;
  private final CopyBoard board;
  private final CopyFailures copyFailures;
  private final OpenSnapshots snapshots;
  private final Refuser refuser;
  private final Map<Integer, TableLog> seen = new HashMap<>();
  private Map<PartId, TableState> wanted = Map.of();
  private LogState state = LogState.empty("", "");
  private Deadline alertness;
  private @Nullable Lake opened;
  private @Nullable SnapshotStatus written;

  /** What went wrong in this round without stopping the copies. */
  private @Nullable MirrorException sideFailure;

  /** {@code onWork} is called, on the coordinator's thread, whenever there may be a new range. */
  public SnapshotCoordinator(
      String mirror, String run, SourceConfig config, LogConfig log, Clock clock, Runnable onWork) {
    this.clock = clock;
    this.board = new CopyBoard(clock);
    this.copyFailures = new CopyFailures(clock);
    this.alertness = clock.after(Duration.ZERO);
    this.names = new InstalledNames(mirror);
    this.run = run;
    this.log = log;
    this.onWork = onWork;
    this.config = config;
    this.sessions = new Sessions(new PostgresConnector(mirror, config));
    this.snapshots =
        new OpenSnapshots(
            board, new LockWatch(sessions, names), copyFailures::excuse, this::noteFailure);
    this.refuser = new Refuser(sessions, names, this::noteFailure);
  }

  /** Returns the next range to copy. Thread-safe. */
  public Optional<Range> next() {
    return board.next();
  }

  /** Takes a copier's result. Thread-safe. */
  public void finish(Range.Result result) {
    board.finish(result);
  }

  /** Starts the loop, which outlives restarts of the job's tasks. */
  public Loop start() {
    return new Loop(
            "snapshot coordinator", Duration.ofSeconds(5), () -> openLake().status(), this::round)
        .finishingWith(this::closeLake)
        .start();
  }

  private void noteFailure(MirrorException failure) {
    sideFailure = failure;
  }

  private Duration round() throws InterruptedException {
    sideFailure = null;
    try {
      step(openLake());
    } catch (RuntimeException e) {
      closeLake();
      throw e;
    }
    if (sideFailure != null) {
      throw sideFailure;
    }
    return alertness.passed() ? log.pollInterval() : BUSY_POLL;
  }

  private Lake openLake() {
    if (opened == null) {
      opened = Lake.create(names.mirror(), log, clock);
    }
    return opened;
  }

  private void closeLake() {
    Lake closing = opened;
    opened = null;
    if (closing != null) {
      closing.close();
    }
  }

  private void step(Lake lake) throws InterruptedException {
    observe(lake);
    List<PartId> due = new ArrayList<>();
    Map<Integer, Boolean> refused = new HashMap<>();
    for (PartId part : board.due()) {
      if (snapshots.isPostponed(part)) {
        blocked(part.table(), board.lastFailure(part).orElse(OUTRUN), CopyFailures.WAITING);
      } else if (refused.computeIfAbsent(part.table(), table -> refuseIfExhausted(part))) {
        board.fail(part, "it is being refused");
      } else if (snapshots.hasRoom(copyFailures.holdsOthers(part.table()))) {
        due.add(part);
      }
    }
    if (!due.isEmpty()) {
      start(lake, due);
    }
    if (!wanted.isEmpty() || !board.uselessRanges().isEmpty()) {
      alertness = clock.after(ALERTNESS);
      onWork.run();
    }
    if (state.run().equals(run)) {
      report(lake, null);
    }
  }

  /**
   * Catches up with the log and the copiers. It goes on while a new snapshot waits for its slot.
   */
  private void observe(Lake lake) {
    LogState newest = lake.metaLog().refresh();
    if (newest.position() != state.position()) {
      state = newest;
      boolean wasIdle = wanted.isEmpty();
      wanted = state.run().equals(run) ? wantedParts() : Map.of();
      board.follow(state, wanted);
      if (!wasIdle || !wanted.isEmpty()) {
        copyFailures.follow(state);
      }
    }
    for (CopyBoard.News news : board.takeNews()) {
      if (news.obstacle() == null) {
        copyFailures.unblock(news.table());
      } else {
        blocked(news.table(), news.obstacle(), CopyFailures.WAITING);
      }
    }
    snapshots.tend();
  }

  private Map<PartId, TableState> wantedParts() {
    Map<PartId, TableState> parts = new LinkedHashMap<>();
    Set<Integer> redescribed = new HashSet<>();
    Map<Integer, TableLog> before = Map.copyOf(seen);
    seen.clear();
    for (TableState table : state.mirroredTables()) {
      if (table.awaitsSnapshot()) {
        table
            .parts()
            .forEach(
                (id, part) -> {
                  if (part.wanted()) {
                    parts.put(new PartId(table.id(), id), table);
                  }
                });
        TableLog now = state.table(table.id());
        TableLog then = before.get(table.id());
        if (then != null
            && !(Objects.equals(then.origin(), now.origin())
                && then.partOrigins().equals(now.partOrigins()))) {
          redescribed.add(table.id());
        }
        seen.put(table.id(), now);
      }
    }
    board.hurry(part -> redescribed.contains(part.table()));
    return parts;
  }

  private void start(Lake lake, List<PartId> due) throws InterruptedException {
    // A snapshot may serve only the requests that were logged before it was taken.
    LogState asked = state;
    Map<PartId, TableState> tables = wanted;
    try {
      ExportedSnapshot snapshot =
          ExportedSnapshot.take(sessions, names, clock, blocker -> whileWaiting(lake, blocker));
      snapshots.add(snapshot);
      Faults.reach(Faults.Point.AFTER_SNAPSHOT_EXPORT);
      Queries.execute(
          snapshot.connection(), "SET LOCAL lock_timeout = '200ms'; SAVEPOINT planning");
      Map<Integer, Origin> origins = new HashMap<>();
      long watchedAt = clock.nanos();
      for (int i = 0; i < due.size() && snapshots.contains(snapshot); i++) {
        PartId part = due.get(i);
        Origin origin =
            origins.computeIfAbsent(part.table(), id -> Origin.of(asked.table(id)).orElseThrow());
        plan(snapshot, asked.epoch(), part, Objects.requireNonNull(tables.get(part)), origin);
        if (clock.nanos() - watchedAt > BUSY_POLL.toNanos()) {
          snapshots.giveWay();
          watchedAt = clock.nanos();
        }
      }
    } catch (SQLException e) {
      failToStart(due, MirrorException.describe(PostgresConnector.explain("start a snapshot", e)));
    } catch (MirrorException e) {
      failToStart(due, MirrorException.describe(e));
    }
    // The log may have moved on while the slot was made.
    board.follow(state, wanted);
  }

  private void whileWaiting(Lake lake, String blocker) {
    observe(lake);
    board.due().stream()
        .map(PartId::table)
        .distinct()
        .forEach(table -> blocked(table, "it waits for " + blocker, CopyFailures.WAITING));
    onWork.run();
    report(lake, blocker);
  }

  private void failToStart(List<PartId> due, String error) {
    due.forEach(part -> board.fail(part, error));
    due.forEach(part -> blocked(part.table(), error, CopyFailures.RETRYING));
  }

  private void plan(
      ExportedSnapshot snapshot, long epoch, PartId part, TableState table, Origin origin)
      throws SQLException {
    String obstacle = null;
    try {
      board.start(
          part,
          RangePlanner.plan(snapshot, names, epoch, table, origin, part.part(), config),
          copyFailures.holdsOthers(part.table()));
      onWork.run();
    } catch (MirrorException e) {
      board.fail(part, MirrorException.describe(e));
      obstacle = e.kind() == MirrorException.Kind.PASSING ? null : MirrorException.describe(e);
    } catch (SQLException e) {
      board.fail(part, Queries.reason(e));
      obstacle = LOCK_NOT_AVAILABLE.equals(e.getSQLState()) ? "it is locked" : null;
      Queries.execute(snapshot.connection(), "ROLLBACK TO planning");
    }
    if (obstacle == null) {
      copyFailures.tried(part.table(), snapshot.lsn());
    } else {
      blocked(part.table(), obstacle, CopyFailures.WAITING);
    }
  }

  private void blocked(int table, String cause, Duration patience) {
    if (copyFailures.blocks(table, patience)) {
      refuse(table, cause);
    }
  }

  private boolean refuseIfExhausted(PartId part) {
    return copyFailures.isExhausted(part.table())
        && refuse(
            part.table(),
            board
                .lastFailure(part)
                .filter(last -> !last.equals(RangePlanner.NOT_YET))
                .map(last -> "every copy was lost, the last because " + last)
                .orElse(OUTRUN));
  }

  private boolean refuse(int table, String cause) {
    boolean sent = refuser.refuse(Origin.of(state.table(table)).orElseThrow().table(), cause);
    if (sent) {
      copyFailures.forget(table);
    }
    return sent;
  }

  private void report(Lake lake, @Nullable String waitingFor) {
    SnapshotStatus status = new SnapshotStatus(clock.millis(), waitingFor, board.progress());
    SnapshotStatus last = written;
    boolean idle = waitingFor == null && status.tables().isEmpty();
    boolean wasIdle = last != null && last.waitingFor() == null && last.tables().isEmpty();
    if (last == null
        || (idle ? !wasIdle : status.heartbeat() - last.heartbeat() >= STATUS_MILLIS)) {
      lake.status().write(SnapshotStatus.PART, status);
      written = status;
    }
  }

  /** Ends the connections, and with them the snapshots. Thread-safe. */
  @Override
  public void close() {
    sessions.close();
  }
}
