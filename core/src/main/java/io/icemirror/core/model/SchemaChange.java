package io.icemirror.core.model;

/** One step from a table's shape to its next, for people who read the log. */
public record SchemaChange(Kind kind, String detail) {
  /** A table is created if the stream saw its birth, and added if it already had rows. */
  public enum Kind {
    TABLE_CREATED,
    TABLE_ADDED,
    TABLE_RENAMED,
    TABLE_MOVED,
    SCHEMA_RENAMED,
    COLUMN_ADDED,
    COLUMN_RENAMED,
    COLUMN_RETYPED,
    COLUMN_WIDENED,
    COLUMN_DROPPED,
    KEY_CHANGED,
    TARGET_RENAMED,
    COMMENTS_CHANGED
  }
}
