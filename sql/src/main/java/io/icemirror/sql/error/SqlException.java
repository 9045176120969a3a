package io.icemirror.sql.error;

import io.icemirror.core.model.MirrorException;
import org.jspecify.annotations.Nullable;

/** The failure of a statement, with its code. */
public class SqlException extends MirrorException {
  private static final long serialVersionUID = 1L;

  private final SqlError error;
  private final String sqlState;

  public SqlException(SqlError error, String message, @Nullable Throwable cause) {
    this(
        error,
        error.sqlState(),
        error == SqlError.BUSY || error == SqlError.UNAVAILABLE ? Kind.PASSING : Kind.NEEDS_ACTION,
        message,
        cause);
  }

  /** Takes the SQLSTATE and the kind from a target that reports its own. */
  public SqlException(
      SqlError error, String sqlState, Kind kind, String message, @Nullable Throwable cause) {
    super(kind, message, cause);
    this.error = error;
    this.sqlState = sqlState;
  }

  /** Gives a code to a failure that has none, and keeps its kind and its message. */
  public static SqlException of(MirrorException failure) {
    if (failure instanceof SqlException coded) {
      return coded;
    }
    SqlError error = failure.kind() == Kind.PASSING ? SqlError.UNAVAILABLE : SqlError.INVALID_STATE;
    return new SqlException(error, error.sqlState(), failure.kind(), describe(failure), failure);
  }

  /** Returns the failure of a statement whose wait was interrupted, and restores the interrupt. */
  public static SqlException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new SqlException(SqlError.CANCELLED, "The statement was cancelled.", cause);
  }

  public SqlError error() {
    return error;
  }

  public String sqlState() {
    return sqlState;
  }
}
