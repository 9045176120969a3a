package io.icemirror.postgres.expression;

import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Tells what a failed evaluation means, without repeating what Postgres said. */
public final class EvaluationFailures {
  /** Lost connections, deadlocks, a lack of resources, locks not granted and shutdowns. */
  private static final Pattern PASSING = Pattern.compile("08...|40...|53...|55P03|57P..");

  /** Bad data, a write, and the errors of routines. */
  private static final Pattern RAISED = Pattern.compile("2[23F]...|25006|3[89]...|P0...");

  private static final String CANCELLED = "57014";

  private EvaluationFailures() {}

  static boolean isPassing(SQLException failure) {
    return PASSING.matcher(String.valueOf(failure.getSQLState())).matches();
  }

  /** Returns whether an expression raised the error or ran silent, and would do so again. */
  public static boolean isOfExpression(SQLException failure) {
    return RAISED.matcher(String.valueOf(failure.getSQLState())).matches()
        || failure.getCause() instanceof SocketTimeoutException;
  }

  static boolean isTimeout(SQLException failure) {
    return CANCELLED.equals(failure.getSQLState())
        || failure.getCause() instanceof SocketTimeoutException;
  }

  /** Returns a failure of the same SQLSTATE that quotes no value. */
  public static SQLException withoutValues(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    String how =
        isTimeout(failure)
            ? "took too long, or was cancelled"
            : state.startsWith("08") ? "lost its connection" : "failed with SQLSTATE " + state;
    return new SQLException(
        "a query with its where or its generated columns %s (Postgres's log has the details)"
            .formatted(how),
        state);
  }
}
