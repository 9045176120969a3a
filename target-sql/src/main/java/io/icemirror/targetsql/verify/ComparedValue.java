package io.icemirror.targetsql.verify;

import org.jspecify.annotations.Nullable;

/**
 * One side's SQL for a column's value.
 *
 * @param value of the column's type in the log
 * @param unheld a condition under which that type cannot hold the source's value, so that nothing
 *     in the target equals it; null if {@code value} says all
 */
public record ComparedValue(String value, @Nullable String unheld) {
  public static ComparedValue of(String value) {
    return new ComparedValue(value, null);
  }
}
