package io.icemirror.warehouse;

import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.DuckDbEngine;
import io.icemirror.duckdb.engine.Lease;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.session.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.warehouse.script.ScriptSession;

/** Runs a user's statements. It holds its lease from open to close. */
final class DuckDbSqlSession implements SqlSession {
  private final DuckDbEngine engine;
  private final Lease lease;
  private final ScriptSession script;
  private boolean mayHaveWritten;

  DuckDbSqlSession(DuckDbEngine engine, Lease lease, ScriptSession script) {
    this.engine = engine;
    this.lease = lease;
    this.script = script;
  }

  @Override
  public void execute(SqlText sql, RowSink sink) {
    mayHaveWritten |= !DuckDbConnection.isQuery(sql.text());
    try {
      script.execute(sql, result -> Results.stream(result, sink));
    } finally {
      if (mayHaveWritten && !inTransaction()) {
        mayHaveWritten = false;
        engine.userCommitted();
      }
    }
  }

  @Override
  public boolean inTransaction() {
    return lease.db().inTransaction();
  }

  @Override
  public void close() {
    lease.close();
  }
}
