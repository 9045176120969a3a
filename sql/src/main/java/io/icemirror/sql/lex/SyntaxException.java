package io.icemirror.sql.lex;

import io.icemirror.core.model.MirrorException;

/** A statement that cannot be read. The message names the line and the column. */
public final class SyntaxException extends MirrorException {
  private static final long serialVersionUID = 1L;

  public SyntaxException(int line, int column, String problem) {
    super(
        Kind.NEEDS_ACTION,
        "Syntax error at line " + line + ", column " + column + ": " + problem + ".");
  }
}
