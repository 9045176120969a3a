package io.icemirror.sql.lex;

import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;

/** A statement that cannot be read. The message names the line and the column. */
public final class SyntaxException extends SqlException {
  private static final long serialVersionUID = 1L;

  public SyntaxException(int line, int column, String problem) {
    super(
        SqlError.SYNTAX_ERROR,
        "Syntax error at line " + line + ", column " + column + ": " + problem + ".",
        null);
  }
}
