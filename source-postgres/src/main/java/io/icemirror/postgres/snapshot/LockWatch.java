package io.icemirror.postgres.snapshot;

import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the sessions that wait for a snapshot or a copy, and ends copies. Used by one thread. */
final class LockWatch {
  /**
   * A session that waits for another.
   *
   * @param copy the blocker's statement if the blocker is one of our copiers
   */
  record Wait(int waiter, int blocker, @Nullable String copy) {}

  private static final String COPIERS =
      "application_name = left(?, 63) AND datname = current_database() AND usename = current_user";

  // An ALTER that queues behind our lock makes every later query of the table queue behind it.
  // The CONCURRENTLY commands wait for the virtual xid of each older snapshot or holder of a lock.
  private static final String WAITS =
      """
      SELECT l.pid, blocker, (SELECT coalesce(query, '') FROM pg_stat_activity WHERE pid = blocker AND %s)
        FROM pg_locks l, unnest(pg_blocking_pids(l.pid)) blocker
       WHERE NOT granted AND locktype IN ('relation', 'virtualxid')
      """
          .formatted(COPIERS);

  // Such a command keeps this lock from start to end, and any role may see locks.
  private static final String AT_WORK =
      "SELECT EXISTS (SELECT FROM pg_locks WHERE pid = ? AND (mode = 'ShareUpdateExclusiveLock' OR NOT granted))";

  private final Sessions sessions;
  private final String copiers;
  private @Nullable Connection connection;

  LockWatch(Sessions sessions, InstalledNames names) {
    this.sessions = sessions;
    this.copiers = "icemirror " + names.mirror() + " " + RangeCopier.PURPOSE;
  }

  List<Wait> waits() throws SQLException {
    return Queries.list(
        connection(),
        WAITS,
        row -> new Wait(row.getInt(1), row.getInt(2), row.getString(3)),
        copiers);
  }

  /** Returns whether a session may still be in the command that waited for a snapshot. */
  boolean isAtWork(int process) throws SQLException {
    return Queries.holds(connection(), AT_WORK, process);
  }

  /** A cancel would not do: a throttled copy holds its lock while it is idle or stuck in a send. */
  void endCopier(int process) throws SQLException {
    Queries.text(connection(), "SELECT pg_terminate_backend(?)", process);
  }

  void endCopierOf(Range range) throws SQLException {
    Queries.text(
        connection(),
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE strpos(query, ?) > 0 AND "
            + COPIERS,
        range.label(),
        copiers);
  }

  /** Gives up the connection until the next use. */
  void disconnect() {
    Sessions.end(connection);
    connection = null;
  }

  private Connection connection() throws SQLException {
    if (connection == null || connection.isClosed()) {
      connection = sessions.open("locks");
    }
    return connection;
  }
}
