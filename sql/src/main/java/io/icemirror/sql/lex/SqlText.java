package io.icemirror.sql.lex;

/**
 * A piece of what a user wrote, and where it starts, so that errors point into the whole script.
 *
 * @param line counted from 1
 * @param column counted from 1
 */
public record SqlText(String text, int line, int column) {
  /** Returns a text that stands alone. */
  public static SqlText of(String text) {
    return new SqlText(text, 1, 1);
  }
}
