package io.icemirror.files.model;

import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;

/** A statement or a request that cannot be carried out until the user changes something. */
public final class Refusal extends SqlException {
  private static final long serialVersionUID = 1L;

  public Refusal(String message) {
    this(SqlError.INVALID_ARGUMENT, message);
  }

  public Refusal(SqlError error, String message) {
    super(error, message, null);
  }
}
