package io.icemirror.postgres.rows;

import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.util.Set;

/**
 * The largest rows and values that the job takes. A row cannot be split, and at worst the heap
 * holds it three times: as it was before an update, as it is after, and compressed.
 */
public final class RowLimit {
  /** A larger message is read piece by piece, and never waits in a queue. */
  public static final int LARGE_BYTES = 4 << 20;

  private static final int SHARE_OF_HEAP = 6;

  /** Postgres can still send an update of so large a bytea: two values in hex, within 1 GB. */
  private static final long MOST_BYTES = 250L << 20;

  /** The most that the mirrored values of a row may take together, as UTF-8 or as bytes. */
  public static final long ROW_BYTES =
      Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / SHARE_OF_HEAP);

  /**
   * The most for a value that grows many times on its way: an unfit one, or an array of numbers.
   */
  public static final long GROWING_VALUE_BYTES = Math.max(3L * LARGE_BYTES, ROW_BYTES / 5);

  private static final Set<Kind> STRINGS = Set.of(Kind.STRING, Kind.JSON, Kind.JSONB, Kind.BINARY);

  private RowLimit() {}

  /** Returns the most that one value of a type may take. An array counts with its text. */
  public static long valueBytes(ValueType type, TargetLimits limits) {
    long inJob =
        type.list()
            ? Math.max(GROWING_VALUE_BYTES, STRINGS.contains(type.kind()) ? ROW_BYTES / 2 : 0)
            : ROW_BYTES;
    return Math.min(inJob, inTarget(type, limits));
  }

  private static long inTarget(ValueType type, TargetLimits limits) {
    return type.kind() == Kind.BINARY && !type.list()
        ? limits.maxBinaryBytes()
        : limits.maxTextBytes();
  }

  /** Returns why a table with such a row is refused, and the remedy. */
  public static String rowTooLarge(long bytes) {
    return tooLarge("A row", bytes, ROW_BYTES);
  }

  /** Returns why a table with such a value is refused, and the remedy. */
  public static String valueTooLarge(
      String column, ValueType type, long bytes, long limit, TargetLimits limits) {
    if (bytes > inTarget(type, limits)) {
      return "A value of column %s takes %d MB, and the target holds at most %d MB. Delete or shrink it, or hide the column with exclude-columns."
          .formatted(column, (bytes >> 20) + 1, inTarget(type, limits) >> 20);
    }
    return tooLarge("A value of column " + column, bytes, limit);
  }

  private static String tooLarge(String subject, long bytes, long limit) {
    boolean heapWouldHelp = bytes * ROW_BYTES / limit <= MOST_BYTES;
    return "%s takes %d MB, and the job's limit for it is %d MB. Delete or shrink it, or hide the large column with exclude-columns%s."
        .formatted(
            subject,
            (bytes >> 20) + 1,
            limit >> 20,
            heapWouldHelp ? ", or give the job a heap of 2 GB" : "");
  }
}
