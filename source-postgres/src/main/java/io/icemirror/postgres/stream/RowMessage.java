package io.icemirror.postgres.stream;

import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.values.Wire;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An Insert, Update or Delete, with the places of its values found. */
final class RowMessage {
  /** The old or the new row of a message. */
  final class Tuple {
    private final int start;

    /** Where each value starts, with the byte that says its kind; then where the tuple ends. */
    private final int[] cells;

    private Tuple(int start) {
      this.start = start;
      cells = new int[Wire.int16(bytes, start + 1) + 1];
      int at = start + 1 + Short.BYTES;
      for (int place = 0; place < cells.length - 1; place++) {
        cells[place] = at;
        byte kind = bytes[at++];
        if (kind == 't') {
          at += Integer.BYTES + Wire.int32(bytes, at);
        } else if (kind == ChangeWriter.OUTSIDE) {
          at += Integer.BYTES;
        }
      }
      cells[cells.length - 1] = at;
    }

    /** Returns O for a whole old row, K for one with only its identity, and N for a new row. */
    byte tag() {
      return bytes[start];
    }

    int size() {
      return cells.length - 1;
    }

    /** Returns t, n for null, u for unchanged, or {@link ChangeWriter#OUTSIDE}. */
    byte kind(int place) {
      return bytes[cells[place]];
    }

    /** Returns a value that lies outside the message. */
    byte[] outside(int place) {
      return outside.get(Wire.int32(bytes, cells[place] + 1));
    }

    /** Returns a value of kind t. */
    String text(int place) {
      int from = cells[place] + 1 + Integer.BYTES;
      return new String(bytes, from, cells[place + 1] - from, StandardCharsets.UTF_8);
    }

    /** Copies the values from one place up to another. */
    void copy(int from, int to, ByteArrayOutputStream out) {
      out.write(bytes, cells[from], cells[to] - cells[from]);
    }
  }

  private final byte[] bytes;
  private final List<byte[]> outside;
  private final @Nullable Tuple before;
  private final @Nullable Tuple after;

  RowMessage(byte[] bytes, List<byte[]> outside) {
    this.bytes = bytes;
    this.outside = outside;
    Tuple first = new Tuple(Messages.ROW_HEAD);
    int end = first.cells[first.size()];
    before = first.tag() == 'N' ? null : first;
    after = before == null ? first : end < bytes.length ? new Tuple(end) : null;
  }

  byte[] bytes() {
    return bytes;
  }

  List<byte[]> outside() {
    return outside;
  }

  byte kind() {
    return bytes[Messages.BODY];
  }

  @Nullable Tuple before() {
    return before;
  }

  @Nullable Tuple after() {
    return after;
  }
}
