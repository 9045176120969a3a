package io.icemirror.sql.session;

/** A module that adds statements, or kinds of object, to sessions. It may serve many at once. */
public interface StatementProvider {
  /** Adds to the session's router and catalog. It must open nothing yet. */
  void register(SqlSession session);
}
