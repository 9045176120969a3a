package io.icemirror.core.model;

import org.jspecify.annotations.Nullable;

/**
 * One result of checking the source, the storage or the target.
 *
 * @param subject what was checked, in a few words
 * @param message the state found and, unless all is well, the remedy
 * @param refusedTable the table that is refused, if that is what was found
 */
public record Finding(
    Level level, String subject, String message, @Nullable TableName refusedTable) {
  /**
   * A problem stops the mirror. An error fails the check, but costs only the table that it names.
   */
  public enum Level {
    OK,
    WARNING,
    ERROR,
    PROBLEM
  }

  public Finding(Level level, String subject, String message) {
    this(level, subject, message, null);
  }

  public static Finding ok(String subject, String message) {
    return new Finding(Level.OK, subject, message);
  }

  public static Finding warning(String subject, String message) {
    return new Finding(Level.WARNING, subject, message);
  }

  public static Finding problem(String subject, String message) {
    return new Finding(Level.PROBLEM, subject, message);
  }
}
