package io.icemirror.warehouse.tasks;

import io.icemirror.duckdb.engine.Lease;
import io.icemirror.sql.session.SqlSession;

/** Makes the session in which one run of a task happens. */
public interface TaskSessions {
  /** Returns a session that works on the lease, and leaves the lease open when it is closed. */
  SqlSession open(Lease lease, TaskChain chain);
}
