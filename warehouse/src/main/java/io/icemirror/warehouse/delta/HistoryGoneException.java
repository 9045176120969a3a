package io.icemirror.warehouse.delta;

import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;

/** The rows that a difference needs are not kept. The message completes a sentence. */
public final class HistoryGoneException extends SqlException {
  private static final long serialVersionUID = 1L;

  public HistoryGoneException(String reason) {
    super(SqlError.HISTORY_GONE, reason, null);
  }
}
