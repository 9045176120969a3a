package io.icemirror.warehouse.delta;

/**
 * A moment in one mirrored table's history: after a position, and after those changes up to a later
 * position that the source committed by a time.
 *
 * @param timeMicros since 1970; it matters only if {@code through} is beyond {@code position}
 */
public record LogPoint(long position, long through, long timeMicros) {
  public static LogPoint at(long position) {
    return new LogPoint(position, position, 0);
  }
}
