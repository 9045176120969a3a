package io.icemirror.sql.session;

import io.icemirror.core.model.MirrorException;
import io.icemirror.sql.lex.SqlText;

/** One connection for a user's statements, so that transactions and settings span them. */
public interface SqlSession extends AutoCloseable {
  /**
   * Runs one statement. Only a query calls the sink; the row counts of other statements do not.
   *
   * @throws MirrorException with the target's own words if it refuses the statement
   */
  void execute(SqlText statement, RowSink sink);

  boolean inTransaction();

  /** Returns whether a prompt should close the session whenever no transaction is open. */
  default boolean blocksOthers() {
    return true;
  }

  /** Rolls back an open transaction, and gives the target back. */
  @Override
  void close();
}
