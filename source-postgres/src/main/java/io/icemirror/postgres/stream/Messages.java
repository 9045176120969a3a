package io.icemirror.postgres.stream;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.values.Wire;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Reads the few things that the reader needs from version 1 of pgoutput's messages. Each message is
 * as the server sent it: a 'w', its LSN, the end of the WAL, a time, and then the body.
 */
final class Messages {
  /** Where the body starts, with the byte that says its kind. */
  static final int BODY = 25;

  /** Where the first tuple of an Insert, Update or Delete starts, after its kind and relation. */
  static final int ROW_HEAD = BODY + 1 + Integer.BYTES;

  /** Postgres counts microseconds from the year 2000. */
  static final long EPOCH_MILLIS = 946_684_800_000L;

  private static final ByteBuffer UNCHANGED = ByteBuffer.allocate(0);

  /** How the tuples of a relation are laid out from here on. */
  record Relation(long oid, TableName name, boolean fullIdentity, List<Field> fields) {}

  /** {@code identity} says whether a delete carries the field. */
  record Field(boolean identity, String name, long type, int typmod) {}

  private Messages() {}

  private static ByteBuffer afterKind(byte[] message) {
    return ByteBuffer.wrap(message).position(BODY + 1);
  }

  static long int64(byte[] message, int at) {
    return ByteBuffer.wrap(message).getLong(at);
  }

  /** Returns the relation of an Insert, Update or Delete. */
  static long relationOf(byte[] message) {
    return Integer.toUnsignedLong(ByteBuffer.wrap(message).getInt(BODY + 1));
  }

  static long commitTimeOfBegin(byte[] message) {
    return int64(message, BODY + 9) / 1000 + EPOCH_MILLIS;
  }

  static long xidOfBegin(byte[] message) {
    return Integer.toUnsignedLong(Wire.int32(message, BODY + 1 + 2 * Long.BYTES));
  }

  static long commitLsnOfBegin(byte[] message) {
    return int64(message, BODY + 1);
  }

  /**
   * Makes up the Commit for a Begin. It ends just far enough for a stream from there to omit it.
   */
  static byte[] commitOf(byte[] begin) {
    return ByteBuffer.allocate(BODY + 2 + 3 * Long.BYTES)
        .put(begin, 0, BODY)
        .put((byte) 'C')
        .put((byte) 0)
        .putLong(commitLsnOfBegin(begin))
        .putLong(commitLsnOfBegin(begin) + 1)
        .putLong(int64(begin, BODY + 9))
        .array();
  }

  static long endOfCommit(byte[] message) {
    return int64(message, BODY + 10);
  }

  static long timeOfCommit(byte[] message) {
    return int64(message, BODY + 18) / 1000 + EPOCH_MILLIS;
  }

  static Relation relation(byte[] message) {
    ByteBuffer in = afterKind(message);
    long oid = Integer.toUnsignedLong(in.getInt());
    TableName name = new TableName(string(in), string(in));
    boolean full = in.get() == 'f';
    List<Field> fields = new ArrayList<>();
    for (int count = in.getShort(); count > 0; count--) {
      fields.add(
          new Field(
              (in.get() & 1) != 0, string(in), Integer.toUnsignedLong(in.getInt()), in.getInt()));
    }
    return new Relation(oid, name, full, fields);
  }

  /** Returns a Relation message with each of its names converted. */
  static byte[] withNames(byte[] message, UnaryOperator<byte[]> convert) {
    ByteBuffer in = ByteBuffer.wrap(message);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    copy(in, ROW_HEAD, out);
    copyName(in, convert, out);
    copyName(in, convert, out);
    copy(in, 1 + Short.BYTES, out);
    while (in.hasRemaining()) {
      copy(in, 1, out);
      copyName(in, convert, out);
      copy(in, 2 * Integer.BYTES, out);
    }
    return out.toByteArray();
  }

  private static void copyName(
      ByteBuffer in, UnaryOperator<byte[]> convert, ByteArrayOutputStream out) {
    out.writeBytes(convert.apply(terminated(in)));
    out.write(0);
  }

  /** Returns an Insert with each of its values converted. */
  static byte[] withValues(byte[] message, UnaryOperator<byte[]> convert) {
    ByteBuffer in = ByteBuffer.wrap(message);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    copy(in, ROW_HEAD + 1 + Short.BYTES, out);
    while (in.hasRemaining()) {
      byte kind = in.get();
      out.write(kind);
      if (kind == 't') {
        byte[] value = new byte[in.getInt()];
        in.get(value);
        byte[] converted = convert.apply(value);
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(converted.length).array());
        out.writeBytes(converted);
      }
    }
    return out.toByteArray();
  }

  private static void copy(ByteBuffer in, int length, ByteArrayOutputStream out) {
    out.write(in.array(), in.position(), length);
    in.position(in.position() + length);
  }

  /** Returns whether the values of a row message read the same in every encoding. */
  static boolean hasOnlyAscii(byte[] message) {
    int bits = 0;
    int at = ROW_HEAD;
    while (at < message.length) {
      int count = Wire.int16(message, at + 1);
      at += 1 + Short.BYTES;
      for (; count > 0; count--) {
        if (message[at++] == 't') {
          int end = at + Integer.BYTES + Wire.int32(message, at);
          for (at += Integer.BYTES; at < end; at++) {
            bits |= message[at];
          }
        }
      }
    }
    return bits >= 0;
  }

  static List<Long> truncated(byte[] message) {
    ByteBuffer in = afterKind(message);
    int count = in.getInt();
    in.get();
    return Stream.generate(() -> Integer.toUnsignedLong(in.getInt())).limit(count).toList();
  }

  /** Returns the text of one field of an Insert. */
  static String inserted(byte[] message, int field) {
    return Block.text(tuple(afterKind(message).position(BODY + 6)).get(field));
  }

  /**
   * Returns whether an Update moves a row to another key and leaves out some of its values, which
   * then cannot be found under the new key.
   */
  static boolean movesUnchangedValues(byte[] message, Relation relation) {
    ByteBuffer in = afterKind(message).position(BODY + 5);
    if (in.get() != 'K') {
      return false;
    }
    List<ByteBuffer> before = tuple(in);
    in.get();
    List<ByteBuffer> after = tuple(in);
    boolean moved = false;
    boolean leftOut = false;
    for (int i = 0; i < after.size(); i++) {
      boolean unchanged = after.get(i) == UNCHANGED;
      if (relation.fields().get(i).identity()) {
        moved |= !unchanged && !after.get(i).equals(before.get(i));
      } else {
        leftOut |= unchanged;
      }
    }
    return moved && leftOut;
  }

  /** Returns each field's text. A null is empty, and one outside the message equals no other. */
  private static List<ByteBuffer> tuple(ByteBuffer in) {
    List<ByteBuffer> values = new ArrayList<>();
    for (int count = in.getShort(); count > 0; count--) {
      byte kind = in.get();
      int length = kind == 't' ? in.getInt() : kind == ChangeWriter.OUTSIDE ? Integer.BYTES : 0;
      values.add(kind == 'u' ? UNCHANGED : in.slice(in.position(), length));
      in.position(in.position() + length);
    }
    return values;
  }

  private static String string(ByteBuffer in) {
    return new String(terminated(in), StandardCharsets.UTF_8);
  }

  private static byte[] terminated(ByteBuffer in) {
    int from = in.position();
    int end = from;
    while (in.get(end) != 0) {
      end++;
    }
    in.position(end + 1);
    return Arrays.copyOfRange(in.array(), from, end);
  }
}
