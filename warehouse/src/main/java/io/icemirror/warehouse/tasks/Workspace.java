package io.icemirror.warehouse.tasks;

import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;

/** A session of its own, in which one run of a task happens. */
public interface Workspace {
  DuckDbConnection db();

  /** Runs a statement as {@code icemirror sql} would. */
  void execute(SqlText statement, DuckDbConnection.ResultReader results);
}
