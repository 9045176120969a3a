package io.icemirror.core.model;

/**
 * Who owns a table in the target, and so what an apply may do to it. A table's kind never changes.
 *
 * <p>Each kind's source numbers its tables by itself, from {@link #firstId}. That is how the kind
 * is stored, and only this class knows it.
 */
public enum TableKind {
  /** The mirror makes the table, keeps it equal to its source, and gives it views. */
  MIRRORED(1),

  /**
   * The table is the user's, as those are that pipes load. The log has only I rows for it, which
   * are appended, and it is never created, emptied, copied or dropped.
   */
  APPENDED(1_000_000_000);

  private final int firstId;

  TableKind(int firstId) {
    this.firstId = firstId;
  }

  public static TableKind of(int tableId) {
    return tableId >= APPENDED.firstId ? APPENDED : MIRRORED;
  }

  public int firstId() {
    return firstId;
  }
}
