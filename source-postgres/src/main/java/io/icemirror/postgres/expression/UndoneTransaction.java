package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** A transaction, or a part of the one that is open, which is always undone. */
final class UndoneTransaction implements AutoCloseable {
  /** The longest that one statement with an expression may take, but for a snapshot's. */
  static final Duration TIME_LIMIT = Duration.ofSeconds(15);

  static final String LIMITS =
      "SET LOCAL statement_timeout = %s; SET LOCAL lock_timeout = '2s'; SET LOCAL jit = off;"
          .formatted(TIME_LIMIT.toMillis());

  /**
   * The statements that other people's code prepares outlast a rollback, and could pass for ours.
   */
  static final String FORGET = "DEALLOCATE ALL";

  private final Connection connection;
  private final boolean nested;

  UndoneTransaction(Connection connection) throws SQLException {
    this.connection = connection;
    nested = connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE;
    Queries.execute(connection, (nested ? "SAVEPOINT undone;" : "BEGIN;") + LIMITS + Owner.QUIETLY);
  }

  @Override
  public void close() throws SQLException {
    Queries.execute(connection, (nested ? "ROLLBACK TO undone;" : "ROLLBACK;") + FORGET);
  }
}
