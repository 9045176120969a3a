package io.icemirror.sql.session;

/** The capability of a target to run users' statements. */
public interface UserSql {
  /** Opens a session, and waits for as long as a large apply may keep the target. */
  SqlSession openSql() throws InterruptedException;

  /**
   * Opens a session for a few quick statements that read no rows of the log. It waits only a few
   * seconds for the target, and then fails as PASSING.
   */
  default SqlSession openBriefly() throws InterruptedException {
    return openSql();
  }
}
