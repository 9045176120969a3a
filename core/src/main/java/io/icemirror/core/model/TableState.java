package io.icemirror.core.model;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A table as of one position of the meta log.
 *
 * @param refusal why a removed table that is still selected cannot be followed, and the remedy
 */
public record TableState(
    int id, TableShape shape, Life life, SortedMap<Long, Part> parts, @Nullable String refusal) {
  /** A removed table stays in the target and is no longer updated. */
  public enum Life {
    MIRRORED,
    REMOVED,
    DROPPED
  }

  /**
   * One leaf partition, or a whole plain table.
   *
   * @param valid whether the log gives the part's true contents
   * @param wantedAt the position that asked for a snapshot not yet done; else 0
   */
  public record Part(boolean valid, long wantedAt, String reason) {
    static final Part SETTLED = new Part(true, 0, "");

    public boolean wanted() {
      return wantedAt > 0;
    }
  }

  public boolean mirrored() {
    return life == Life.MIRRORED;
  }

  public boolean valid() {
    return parts.values().stream().allMatch(Part::valid);
  }

  /**
   * Returns whether a snapshot of these fields, begun for the request at {@code wantedAt}, is still
   * of use. A later request may stem from a rewrite after it, and a new field would lack values.
   */
  public boolean wants(long part, long wantedAt, List<Integer> fields) {
    Part found = parts.get(part);
    return mirrored() && found != null && found.wantedAt() == wantedAt && shape.isGivenBy(fields);
  }

  public boolean awaitsSnapshot() {
    return mirrored() && parts.values().stream().anyMatch(Part::wanted);
  }
}
