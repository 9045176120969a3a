package io.icemirror.postgres.install;

import io.icemirror.core.runtime.Threads;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.connect.PostgresConnector;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A slot that has just been created.
 *
 * @param lsn its consistent point: it streams the transactions whose commit starts here or later
 * @param snapshot the name of a snapshot that sees all the others, if one was exported
 */
public record NewSlot(long lsn, @Nullable String snapshot) {
  private static final long PATIENCE_MILLIS = 200;
  private static final String OLDEST_WRITER =
      """
      SELECT 'the open transaction of ' || who || ', which Postgres must see end before it creates a slot' FROM (
        SELECT format('process %s (database %s, application "%s", since %s)', pid, datname, application_name,
                      coalesce(date_trunc('second', xact_start)::text, 'unknown')), backend_xid
          FROM pg_stat_activity WHERE backend_xid IS NOT NULL
        UNION ALL SELECT format('prepared transaction %L', gid), transaction FROM pg_prepared_xacts) open (who, xid)
       ORDER BY age(xid) DESC LIMIT 1
      """;

  /**
   * Runs a CREATE_REPLICATION_SLOT command, which waits for every open write transaction.
   *
   * @param probe an ordinary connection, outside a transaction
   * @param waiting told several times a second what the command is waiting for
   */
  public static NewSlot create(
      Connection replication, String command, Connection probe, Consumer<String> waiting)
      throws SQLException, InterruptedException {
    int silence = replication.getNetworkTimeout();
    PostgresConnector.allowSilence(replication);
    FutureTask<NewSlot> creation =
        new FutureTask<>(
            () -> {
              try (Statement statement = replication.createStatement();
                  ResultSet row = statement.executeQuery(command)) {
                row.next();
                return new NewSlot(
                    LogSequenceNumber.valueOf(row.getString("consistent_point")).asLong(),
                    row.getString("snapshot_name"));
              }
            });
    Threads.pool().execute(creation);
    try {
      while (true) {
        try {
          NewSlot slot = creation.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
          replication.setNetworkTimeout(Runnable::run, silence);
          return slot;
        } catch (TimeoutException e) {
          waiting.accept(Queries.text(probe, OLDEST_WRITER).orElse("Postgres to create a slot"));
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getCause());
    } finally {
      if (!creation.isDone()) {
        // A process that waits for a lock does not notice that its client has left.
        replication.unwrap(PGConnection.class).cancelQuery();
        replication.abort(Runnable::run);
      }
    }
  }
}
