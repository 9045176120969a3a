package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import java.util.Arrays;

/**
 * Reads an array into a list. A list has one dimension and starts at 1; any other array is unfit,
 * and its cell is null. An array with an unfit element is unfit, and that element follows its own
 * type's rule.
 */
final class ArrayCodec implements Codec {
  private static final byte[] NULL = IsoText.ascii("NULL");

  private final Codec element;
  private final char delimiter;

  private final CodecBuffer buffer = new CodecBuffer();

  ArrayCodec(Codec element, char delimiter) {
    this.element = element;
    this.delimiter = delimiter;
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    int end = to - 1;
    // Other lower bounds come first, in brackets. An element that starts with a brace is quoted.
    boolean flat = end > from && data[from] == '{' && data[from + 1] != '{' && data[end] == '}';
    if (!flat) {
      return Codecs.putUnfit(cells);
    }
    boolean exact = true;
    cells.beginList();
    int start = from + 1;
    while (start < end) {
      int stop = start;
      if (data[start] == '"') {
        stop = closingQuote(data, start, end);
        exact &= putQuoted(data, start + 1, stop, cells);
        stop++;
      } else {
        while (stop < end && data[stop] != delimiter) {
          stop++;
        }
        exact &= putBare(data, start, stop, cells);
      }
      start = stop + 1;
    }
    cells.endList();
    return exact;
  }

  private static int closingQuote(byte[] data, int opening, int end) {
    int i = opening + 1;
    while (i < end && data[i] != '"') {
      i += data[i] == '\\' ? 2 : 1;
    }
    return Math.min(i, end);
  }

  private boolean putBare(byte[] data, int from, int to, Cells cells) {
    if (Arrays.equals(data, from, to, NULL, 0, NULL.length)) {
      cells.putNull();
      return true;
    }
    return element.putText(data, from, to, cells);
  }

  private boolean putQuoted(byte[] data, int from, int to, Cells cells) {
    byte[] plain = buffer.atLeast(to - from);
    int length = 0;
    int i = from;
    while (i < to) {
      i += data[i] == '\\' ? 1 : 0;
      plain[length++] = data[i++];
    }
    return element.putText(plain, 0, length, cells);
  }
}
