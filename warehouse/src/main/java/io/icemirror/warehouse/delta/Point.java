package io.icemirror.warehouse.delta;

/**
 * A moment in one mirrored table's history: after a position, and after those changes up to a later
 * position that the source committed by a time.
 *
 * @param timeMicros since 1970; it matters only if {@code through} is beyond {@code position}
 */
public record Point(long position, long through, long timeMicros) {
  public static Point at(long position) {
    return new Point(position, position, 0);
  }
}
