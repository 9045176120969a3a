package io.icemirror.postgres.verify;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.FailureBoard;
import io.icemirror.core.runtime.Loop;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.expression.CheckedFilter;
import io.icemirror.postgres.expression.EvaluationFailures;
import io.icemirror.postgres.expression.RowFilter;
import io.icemirror.postgres.expression.UnusableExpressionException;
import io.icemirror.postgres.snapshot.ExportedSnapshot;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The source at one LSN, for comparing. It holds a table's lock only while it reads that table. */
public final class SourceSnapshot implements AutoCloseable {
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(500);

  /** A failure of the watch fails the comparison, and so reaches whoever asked for that. */
  private static final FailureBoard UNLISTED =
      new FailureBoard() {
        @Override
        public void writeFailure(String loop, String error) {}

        @Override
        public void clearFailure(String loop) {}
      };

  // An ALTER that waits for our lock would hold up every later query of the application. CREATE
  // INDEX CONCURRENTLY waits for the whole transaction, which a cancel would not end.
  private static final String GIVE_WAY =
      """
      SELECT CASE WHEN bool_or(locktype = 'virtualxid') THEN pg_terminate_backend(?) ELSE NOT pg_cancel_backend(?) END
        FROM pg_locks WHERE NOT granted AND locktype IN ('relation', 'virtualxid') AND ? = ANY (pg_blocking_pids(pid))
      HAVING count(*) > 0
      """;

  interface Query {
    void run(Connection connection) throws SQLException;
  }

  private final Thread owner = Thread.currentThread();
  private final Sessions sessions;
  private final ExportedSnapshot snapshot;
  private final Loop watch;

  /** The connections that are inside the snapshot, by the ids of their server processes. */
  private final Map<Integer, Connection> readers = new ConcurrentHashMap<>();

  private volatile boolean ended;

  private SourceSnapshot(Sessions sessions, ExportedSnapshot snapshot, Connection lookout) {
    this.watch =
        new Loop(
            "lock watch of the comparison", WATCH_INTERVAL, () -> UNLISTED, () -> giveWay(lookout));
    this.sessions = sessions;
    this.snapshot = snapshot;
  }

  /**
   * Takes a snapshot, once the write transactions that are open now have ended.
   *
   * @param waiting told what it is waiting for
   */
  public static SourceSnapshot take(
      String mirror, SourceConfig config, Clock clock, Consumer<String> waiting)
      throws InterruptedException {
    Sessions sessions = new Sessions(new PostgresConnector(mirror, config));
    boolean watched = false;
    try {
      SourceSnapshot taken =
          new SourceSnapshot(
              sessions,
              ExportedSnapshot.take(sessions, new InstalledNames(mirror), clock, waiting),
              sessions.open("verify"));
      taken.adopt(taken.snapshot.connection());
      taken.watch.start();
      watched = true;
      return taken;
    } catch (SQLException e) {
      throw PostgresConnector.explain("take a snapshot to compare with", e);
    } finally {
      if (!watched) {
        sessions.close();
      }
    }
  }

  private void adopt(Connection reader) throws SQLException {
    PostgresConnector.allowSilence(reader);
    Queries.execute(reader, "SET LOCAL lock_timeout = '2s'; SAVEPOINT unlocked");
    readers.put(
        Integer.valueOf(Queries.text(reader, "SELECT pg_backend_pid()").orElseThrow()), reader);
  }

  private Duration giveWay(Connection lookout) throws SQLException {
    try {
      for (int pid : readers.keySet()) {
        if (owner.isInterrupted()) {
          // An interrupt does not reach a thread that waits for Postgres's answer.
          Queries.holds(lookout, "SELECT pg_cancel_backend(?)", pid);
        } else if (Queries.holds(lookout, GIVE_WAY, pid, pid, pid)) {
          ended = true;
        }
      }
      return WATCH_INTERVAL;
    } catch (SQLException | RuntimeException | Error e) {
      // With nobody to make it give way, the comparison could hold up the application.
      readers.values().forEach(Sessions::abort);
      throw e;
    }
  }

  /** Returns a reader for one table. A filter may be other people's code, and gets a connection. */
  TableReader reader(TableName table, RowFilter filter) {
    if (!filter.hidesRows()) {
      return new TableReader(table, snapshot.connection(), "TRUE");
    }
    Connection connection = null;
    try {
      connection = sessions.open("verify");
      CheckedFilter checked = filter.check(connection);
      ExportedSnapshot.enter(connection, snapshot.name(), checked);
      String condition = checked.condition(connection);
      adopt(connection);
      return new TableReader(table, connection, condition);
    } catch (SQLException e) {
      Sessions.abort(connection);
      throw explain(table, e);
    } catch (UnusableExpressionException e) {
      Sessions.abort(connection);
      throw new MirrorException(
          MirrorException.Kind.NEEDS_ACTION, String.valueOf(e.getMessage()), e);
    }
  }

  private MirrorException explain(TableName table, SQLException failure) {
    return ended
        ? new MirrorException(
            MirrorException.Kind.PASSING,
            "The comparison gave way to a statement such as CREATE INDEX CONCURRENTLY. Verify again when that is done.",
            failure)
        : PostgresConnector.explain("read " + table, failure);
  }

  /** The way to one table's rows. */
  final class TableReader implements AutoCloseable {
    private final TableName table;
    private final Connection connection;
    private final String condition;

    private TableReader(TableName table, Connection connection, String condition) {
      this.table = table;
      this.connection = connection;
      this.condition = condition;
    }

    long lsn() {
      return snapshot.lsn();
    }

    /** Returns SQL that is true for the mirrored rows of the table, whose alias is {@code t}. */
    String condition() {
      return condition;
    }

    /** Runs a query, and then lets go of its locks. */
    void read(Query query) {
      try {
        try {
          query.run(connection);
        } finally {
          Queries.execute(connection, "ROLLBACK TO unlocked");
        }
      } catch (SQLException e) {
        // A filter's error can quote a hidden row, and a generated column's a hidden input.
        boolean mayQuote = hasOwnConnection() || String.valueOf(e.getSQLState()).startsWith("22");
        throw explain(table, mayQuote ? EvaluationFailures.withoutValues(e) : e);
      }
    }

    private boolean hasOwnConnection() {
      return !connection.equals(snapshot.connection());
    }

    @Override
    public void close() {
      if (hasOwnConnection()) {
        readers.values().remove(connection);
        Sessions.end(connection);
      }
    }
  }

  @Override
  public void close() {
    watch.stop();
    snapshot.close();
    sessions.close();
  }
}
