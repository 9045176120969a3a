package io.icemirror.testkit.postgres;

import io.icemirror.sql.lex.Splitter;
import io.icemirror.sql.lex.Syntax;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** Runs a SQL script in one session as psql would: a statement at a time, with inline COPY data. */
public final class Script implements AutoCloseable {
  private static final Pattern COPY =
      Pattern.compile("(?ms)^(COPY [^\\n]* FROM (?i:stdin)[^\\n]*);\\n(.*?)^\\\\\\.$");

  private record Step(String sql, @Nullable String data) {}

  private final Deque<Step> steps = new ArrayDeque<>();
  private final TestDatabase database;
  private @Nullable Connection session;

  public Script(TestDatabase database, String text) {
    this.database = database;
    Matcher copy = COPY.matcher(text);
    int at = 0;
    while (copy.find()) {
      addStatements(text.substring(at, copy.start()));
      steps.add(new Step(copy.group(1), copy.group(2)));
      at = copy.end();
    }
    addStatements(text.substring(at));
  }

  public static void run(TestDatabase database, String text) {
    try (Script script = new Script(database, text)) {
      while (!script.finished()) {
        script.runTransaction();
      }
    }
  }

  private void addStatements(String text) {
    // DuckDB took its lexer from Postgres.
    new Splitter(Syntax.DUCKDB).split(text).forEach(sql -> steps.add(new Step(sql.text(), null)));
  }

  public boolean finished() {
    return steps.isEmpty();
  }

  /** Runs the next statement and, if that opens a transaction, the others up to its end. */
  public void runTransaction() {
    Step step = steps.remove();
    try {
      if (session == null) {
        session = database.connect();
      }
      while (true) {
        if (step.data() == null) {
          Sql.execute(session, step.sql());
        } else {
          PGConnection driver = session.unwrap(PGConnection.class);
          driver.getCopyAPI().copyIn(step.sql(), new StringReader(step.data()));
        }
        if (session.unwrap(BaseConnection.class).getTransactionState() == TransactionState.IDLE) {
          return;
        }
        step = steps.remove();
      }
    } catch (SQLException | IOException e) {
      throw new IllegalStateException(step.sql() + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    try {
      if (session != null) {
        session.close();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
