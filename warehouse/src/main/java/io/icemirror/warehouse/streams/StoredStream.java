package io.icemirror.warehouse.streams;

import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableName;
import io.icemirror.warehouse.catalog.NameResolver;
import io.icemirror.warehouse.delta.Point;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What the target keeps of a stream. Its name is that of its view.
 *
 * @param initialRows whether it is yet to give the rows that were there at its offset
 * @param fingerprint of the views between it and its tables
 * @param offsetTime when the offset was current, in milliseconds since 1970
 * @param held the log must keep all after this position; {@link Long#MAX_VALUE} if it needs none
 * @param marks the offset, for each table that it reads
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
    List<Mark> marks,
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
  record Mark(TableName name, int table, Point point, long copy) {
    boolean mirrored() {
      return table != 0 && TableKind.of(table) == TableKind.MIRRORED;
    }
  }

  boolean readsLog() {
    return marks.stream().anyMatch(mark -> mark.table() != 0);
  }

  StoredStream consumed(long time, long newHeld, List<Mark> newMarks) {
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
    UnaryOperator<TableName> follow = name -> NameResolver.same(name, old) ? renamed : name;
    List<Mark> moved =
        marks.stream()
            .map(mark -> new Mark(follow.apply(mark.name), mark.table, mark.point, mark.copy))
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
