package io.icemirror.postgres.expression;

/** An expression cannot be evaluated. The message gives the cause, and never quotes a row. */
public final class UnusableExpressionException extends Exception {
  private static final long serialVersionUID = 1L;

  UnusableExpressionException(String reason) {
    super(reason, null, false, false);
  }
}
