package io.icemirror.postgres.rows;

import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.model.Column;
import io.icemirror.postgres.values.Codec;
import io.icemirror.postgres.values.Codecs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Writes one relation's inserts, updates and deletes into one file. */
final class RelationWriter {
  /** What the rows of one transaction share. It is reused for every transaction. */
  static final class Transaction {
    long commitLsn;
    long commitMicros;
    long xid;

    /** The values that lie outside the current message. */
    List<byte[]> outside = List.of();
  }

  private final RelationLayout layout;
  private final LogFileWriter file;
  private final Tuple before;
  private final Tuple after;

  // For each column that is mirrored: its writer, its place in a tuple, and whether it is a key.
  private final FieldWriter[] fields;
  private final int[] places;
  private final boolean[] inKey;

  RelationWriter(RelationLayout layout, LogFileWriter file, Codecs codecs) {
    this.layout = layout;
    this.file = file;
    List<Integer> ids = layout.fields();
    before = new Tuple(ids.size());
    after = new Tuple(ids.size());
    places = IntStream.range(0, ids.size()).filter(place -> ids.get(place) != 0).toArray();
    fields = new FieldWriter[places.length];
    inKey = new boolean[places.length];
    Map<Integer, Column> columns = new HashMap<>();
    layout.shape().columns().forEach(column -> columns.put(column.id(), column));
    for (int i = 0; i < places.length; i++) {
      Column column = Objects.requireNonNull(columns.get(ids.get(places[i])), "No such field");
      Codec text = codecs.forText(layout.readingOf(column.id()), column.type());
      Codec.Binary bytes =
          ChangeWriter.isDecodedOutside(column) && text instanceof Codec.Binary both ? both : null;
      fields[i] = new FieldWriter(column, text, bytes, null, codecs.limits(), file);
      inKey[i] = layout.shape().key().contains(column.id());
    }
  }

  RelationLayout layout() {
    return layout;
  }

  LogFileWriter file() {
    return file;
  }

  /**
   * Writes the rows of an Insert, Update or Delete message.
   *
   * @param offset where the message's first tuple starts, with the byte that says which it is
   */
  void write(byte message, byte[] data, int offset, long lsn, Transaction transaction) {
    boolean hasBefore = data[offset] != 'N';
    int at = hasBefore ? before.read(data, offset + 1) : offset;
    if (message != 'D') {
      after.read(data, at + 1);
    }
    if (message != 'I') {
      if (hasBefore) {
        putRow(data, before, false, transaction.outside);
      } else {
        putKey(data, transaction.outside);
      }
      end(Change.DELETE, lsn, transaction);
    }
    if (message != 'D') {
      putRow(data, after, hasBefore, transaction.outside);
      end(message == 'U' ? Change.UPDATE : Change.INSERT, lsn, transaction);
    }
  }

  private void putRow(byte[] data, Tuple tuple, boolean fillFromBefore, List<byte[]> outside) {
    for (int i = 0; i < fields.length; i++) {
      int place = places[i];
      if (tuple.hasValue(place)) {
        fields[i].putText(data, tuple.start(place), tuple.end(place));
      } else if (!tuple.isUnchanged(place)) {
        putOutsideOrNull(i, tuple, outside);
      } else if (fillFromBefore && before.hasValue(place)) {
        fields[i].putText(data, before.start(place), before.end(place));
      } else if (fillFromBefore && before.outside(place) >= 0) {
        putOutsideOrNull(i, before, outside);
      } else {
        fields[i].putUnchanged();
      }
    }
  }

  /** Postgres sends no old tuple when the key stayed the same and is not stored out of line. */
  private void putKey(byte[] data, List<byte[]> outside) {
    for (int i = 0; i < fields.length; i++) {
      int place = places[i];
      if (inKey[i] && after.hasValue(place)) {
        fields[i].putText(data, after.start(place), after.end(place));
      } else if (inKey[i]) {
        putOutsideOrNull(i, after, outside);
      } else {
        fields[i].putNull();
      }
    }
  }

  private void putOutsideOrNull(int field, Tuple tuple, List<byte[]> outside) {
    int index = tuple.outside(places[field]);
    if (index < 0) {
      fields[field].putNull();
    } else {
      byte[] value = outside.get(index);
      fields[field].putCopied(value, 0, value.length);
    }
  }

  private void end(Change change, long lsn, Transaction transaction) {
    file.endChange(change, transaction.commitLsn, lsn, transaction.xid, transaction.commitMicros);
  }
}
