package io.icemirror.postgres.stream;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.TextConverter;
import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.rows.RelationLayout;
import io.icemirror.postgres.rows.RowLimit;
import io.icemirror.postgres.rows.RowTooLargeException;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads one route's row messages value by value, where they cannot go into a block as they are. It
 * leaves out the values of excluded columns, converts text to UTF-8, and keeps large values outside
 * the message.
 */
final class RowRewriter {
  /** A message, and the values that lie {@link ChangeWriter#OUTSIDE} it. */
  record Row(byte[] message, List<byte[]> outside) {}

  /** A value cannot be had from the stream. The message says why, as the reason for a snapshot. */
  static final class UnreadableException extends Exception {
    private static final long serialVersionUID = 1L;

    UnreadableException(String reason) {
      super(reason, null, false, false);
    }
  }

  static final String INPUT_TOO_LARGE = "a value is too large to be evaluated in the stream";

  private static final int ALWAYS_INSIDE_BYTES = 1 << 10;
  private static final int HEX_PREFIX = 2;

  private final Route route;
  private final TargetLimits limits;
  private final @Nullable TextConverter converter;

  /** For each value of a tuple, its column; null if that is not mirrored. */
  private final List<@Nullable Column> columns = new ArrayList<>();

  /** The places of the values that an expression may read. */
  private final BitSet inputs = new BitSet();

  RowRewriter(Route route, TargetLimits limits, @Nullable TextConverter converter) {
    this.route = route;
    this.converter = converter;
    this.limits = limits;
    RelationLayout layout = route.layout();
    Map<Integer, Column> byField = new HashMap<>();
    layout.shape().columns().forEach(column -> byField.put(column.id(), column));
    layout.fields().forEach(field -> columns.add(byField.get(field)));
    Set<String> read = route.evaluationPlan() == null ? Set.of() : route.evaluationPlan().mayRead();
    for (int place = 0; place < columns.size(); place++) {
      inputs.set(place, read.contains(route.relation().fields().get(place).name()));
    }
  }

  Route route() {
    return route;
  }

  /**
   * Reads an Insert, Update or Delete. After an exception, some of the body may be unread. Values
   * in binary are only measured.
   *
   * @throws RowTooLargeException before the value is read that would make the row so
   */
  Row rewrite(byte[] head, MessageBody body)
      throws IOException, SQLException, InterruptedException, UnreadableException {
    Pass pass = new Pass(body);
    pass.out.write(head, 0, Messages.ROW_HEAD);
    while (body.remaining() > 0) {
      pass.readTuple();
    }
    return new Row(pass.message.toByteArray(), pass.outside);
  }

  private static String name(Column column) {
    return Objects.requireNonNullElse(column.sourceName(), column.name());
  }

  /** The reading of one message. */
  private final class Pass {
    private final MessageBody body;
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(message);
    private final List<byte[]> outside = new ArrayList<>();

    /** Those of the old row stay until the new row changes them, as unchanged values do. */
    private final long[] sizes = new long[columns.size()];

    private long rowBytes;

    Pass(MessageBody body) {
      this.body = body;
    }

    void readTuple() throws IOException, SQLException, InterruptedException, UnreadableException {
      out.writeByte(body.readByte());
      int count = body.readShort();
      out.writeShort(count);
      rowBytes = 0;
      for (int place = 0; place < count; place++) {
        byte kind = body.readByte();
        Column column = columns.get(place);
        if (kind == 'u' || kind == 'n') {
          out.writeByte(kind);
          sizes[place] = kind == 'u' ? sizes[place] : 0;
        } else if (column == null && kind == 't' && inputs.get(place)) {
          readHiddenInput(body.readInt());
        } else if (column == null) {
          body.skip(body.readInt());
          out.writeByte('n');
        } else if (kind == 'b') {
          int length = body.readInt();
          requireRoom(column, length);
          body.skip(length);
          sizes[place] = length;
          out.writeByte('n');
        } else {
          sizes[place] = readValue(column, body.readInt());
        }
        rowBytes += sizes[place];
        if (rowBytes > RowLimit.ROW_BYTES) {
          throw new RowTooLargeException(RowLimit.rowTooLarge(rowBytes));
        }
      }
    }

    /** An excluded value that an expression needs goes as far as the evaluation. */
    private void readHiddenInput(int length)
        throws IOException, SQLException, InterruptedException, UnreadableException {
      if (length > RowLimit.GROWING_VALUE_BYTES) {
        throw new UnreadableException(INPUT_TOO_LARGE);
      }
      byte[] text = new byte[length];
      body.read(text, 0, length);
      if (converter != null) {
        long converted = converter.convertedLength(text);
        if (converted < 0) {
          throw new UnreadableException(
              "a value that an expression reads cannot be converted from %s to UTF-8"
                  .formatted(converter.encoding()));
        }
        text = converter.convert(text, (int) converted);
      }
      put(text);
    }

    /** Returns the value's size as {@link RowLimit} counts it. */
    private long readValue(Column column, int length)
        throws IOException, SQLException, InterruptedException, UnreadableException {
      boolean hex = ChangeWriter.isDecodedOutside(column);
      int size = hex ? (length - HEX_PREFIX) / 2 : length;
      requireRoom(column, size);
      if (hex && !fitsInside(length)) {
        putOutside(readHex(size));
        return size;
      }
      byte[] text = new byte[length];
      body.read(text, 0, length);
      if (converter != null && !hex) {
        text = convert(converter, column, text);
      }
      put(text);
      return hex ? size : text.length;
    }

    private void put(byte[] text) throws IOException {
      if (fitsInside(text.length)) {
        out.writeByte('t');
        out.writeInt(text.length);
        out.write(text);
      } else {
        putOutside(text);
      }
    }

    private byte[] convert(TextConverter from, Column column, byte[] text)
        throws UnreadableException {
      long length = from.convertedLength(text);
      if (length < 0) {
        throw new UnreadableException(
            "a value of column %s cannot be converted from %s to UTF-8"
                .formatted(name(column), from.encoding()));
      }
      requireRoom(column, length);
      return from.convert(text, (int) length);
    }

    private void requireRoom(Column column, long size) {
      long limit = RowLimit.valueBytes(column.type(), limits);
      if (size > limit) {
        throw new RowTooLargeException(
            RowLimit.valueTooLarge(name(column), column.type(), size, limit, limits));
      } else if (rowBytes + size > RowLimit.ROW_BYTES) {
        throw new RowTooLargeException(RowLimit.rowTooLarge(rowBytes + size));
      }
    }

    private boolean fitsInside(int length) {
      return length <= ALWAYS_INSIDE_BYTES || message.size() + length <= RowLimit.LARGE_BYTES;
    }

    private void putOutside(byte[] value) throws IOException {
      out.writeByte(ChangeWriter.OUTSIDE);
      out.writeInt(outside.size());
      outside.add(value);
    }

    private byte[] readHex(int size) throws IOException, SQLException, InterruptedException {
      body.skip(HEX_PREFIX);
      byte[] bytes = new byte[size];
      byte[] digits = new byte[MessageBody.PIECE_BYTES];
      for (int at = 0; at < size; ) {
        int count = Math.min(digits.length, 2 * (size - at));
        body.read(digits, 0, count);
        for (int i = 0; i < count; i += 2) {
          bytes[at++] =
              (byte)
                  (HexFormat.fromHexDigit(digits[i]) << 4 | HexFormat.fromHexDigit(digits[i + 1]));
        }
      }
      return bytes;
    }
  }
}
