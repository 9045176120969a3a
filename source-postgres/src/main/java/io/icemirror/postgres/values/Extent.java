package io.icemirror.postgres.values;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the values of a column have needed so far. It only grows, and the column's type follows it.
 *
 * @param digits the most digits before the point, in a numeric whose type does not settle them
 * @param scale the most digits after it, without trailing zeros
 */
public record Extent(int digits, int scale, Set<Mark> marks) {
  public static final Extent NONE = new Extent(0, 0, Set.of());

  /** Something that a value of the column has been. */
  public enum Mark {
    /** One that only text holds. */
    BEYOND,
    LOW_INFINITY,
    HIGH_INFINITY,
    /** The first moment of a range whose ends stand for infinity. */
    LOW_END,
    HIGH_END,
    /** One that was logged in format 1, which measured nothing. */
    UNMEASURED
  }

  public Extent {
    marks = Set.copyOf(marks);
  }

  public static Extent of(Mark mark) {
    return new Extent(0, 0, Set.of(mark));
  }

  public boolean has(Mark mark) {
    return marks.contains(mark);
  }

  public boolean covers(Extent other) {
    return has(Mark.BEYOND)
        || digits >= other.digits && scale >= other.scale && marks.containsAll(other.marks);
  }

  public Extent with(Extent other) {
    return new Extent(
        Math.max(digits, other.digits),
        Math.max(scale, other.scale),
        Stream.concat(marks.stream(), other.marks.stream()).collect(Collectors.toSet()));
  }

  public Extent without(Mark gone) {
    return new Extent(
        digits, scale, marks.stream().filter(mark -> mark != gone).collect(Collectors.toSet()));
  }

  /** Returns whether the column's own kind of type cannot tell all its values apart. */
  boolean needsText() {
    return has(Mark.BEYOND)
        || has(Mark.LOW_INFINITY) && has(Mark.LOW_END)
        || has(Mark.HIGH_INFINITY) && has(Mark.HIGH_END);
  }
}
