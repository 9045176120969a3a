package io.icemirror.warehouse.streams;

import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableName;
import io.icemirror.sql.catalog.SearchPath;
import io.icemirror.warehouse.delta.LogPoint;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What the target keeps of a stream. Its name is that of its view.
 *
 * @param initialRows whether the stream is yet to give the rows that existed at its offset
 * @param fingerprint of the views between the stream and its tables
 * @param offsetTime when the offset was current, in milliseconds since 1970
 * @param held the log must keep all after this position; {@link Long#MAX_VALUE} if it needs none
 * @param marks the offset in each table that the stream reads
 */
record StoredStream(
    long id,
    TableName source,
    boolean onView,
    String fingerprint,
    Mode mode,
    boolean initialRows,
    long createdAt,
    long offsetTime,
    long held,
    List<TableOffset> marks,
    String comment) {
  static final int FORMAT = 1;

  enum Mode {
    DEFAULT,
    APPEND_ONLY,
    INSERT_ONLY
  }

  /**
   * An offset in one table.
   *
   * @param table the table's id in the log; 0 if its log is not read
   * @param copy the id of the kept copy of its rows; 0 if there is none
   */
  record TableOffset(TableName name, int table, LogPoint point, long copy) {
    boolean mirrored() {
      return table != 0 && TableKind.of(table) == TableKind.MIRRORED;
    }
  }

  boolean readsLog() {
    return marks.stream().anyMatch(mark -> mark.table() != 0);
  }

  StoredStream consumed(long time, long newHeld, List<TableOffset> newMarks) {
    return new StoredStream(
        id, source, onView, fingerprint, mode, false, createdAt, time, newHeld, newMarks, comment);
  }

  StoredStream commented(String text) {
    return new StoredStream(
        id,
        source,
        onView,
        fingerprint,
        mode,
        initialRows,
        createdAt,
        offsetTime,
        held,
        marks,
        text);
  }

  /** Returns this stream after an ordinary table got a new name. */
  StoredStream following(TableName old, TableName renamed) {
    UnaryOperator<TableName> follow = name -> SearchPath.sameName(name, old) ? renamed : name;
    List<TableOffset> moved =
        marks.stream()
            .map(
                mark -> new TableOffset(follow.apply(mark.name), mark.table, mark.point, mark.copy))
            .toList();
    return new StoredStream(
        id,
        follow.apply(source),
        onView,
        fingerprint,
        mode,
        initialRows,
        createdAt,
        offsetTime,
        held,
        moved,
        comment);
  }
}
