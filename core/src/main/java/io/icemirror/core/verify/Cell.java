package io.icemirror.core.verify;

import org.jspecify.annotations.Nullable;

/**
 * One side's SQL for a column's value.
 *
 * @param value of the column's type in the log
 * @param unheld a condition under which that type cannot hold the source's value, so that nothing
 *     in the target equals it; null if {@code value} says all
 */
public record Cell(String value, @Nullable String unheld) {
  public static Cell of(String value) {
    return new Cell(value, null);
  }
}
