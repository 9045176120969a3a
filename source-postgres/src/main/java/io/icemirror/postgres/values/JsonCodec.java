package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import java.util.Arrays;

/**
 * Carries json as it is. Postgres lets an escape name half of a surrogate pair, which is no
 * character; targets refuse such a document, so it is unfit.
 */
final class JsonCodec implements Codec.Binary {
  private static final int ESCAPE_LENGTH = 6;

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    return tryBinary(data, from, to, cells) || Codecs.putUnfit(cells);
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    if (hasUnpairedSurrogate(data, from, to)) {
      return false;
    }
    cells.putBytes(data, from, to - from);
    return true;
  }

  @Override
  public byte[] textOf(byte[] data, int from, int to) {
    return Arrays.copyOfRange(data, from, to);
  }

  private static boolean hasUnpairedSurrogate(byte[] data, int from, int to) {
    int i = from;
    while (i < to) {
      if (data[i] != '\\') {
        i++;
      } else if (!Character.isSurrogate(escaped(data, i, to))) {
        i += 2;
      } else if (Character.isSurrogatePair(
          escaped(data, i, to), escaped(data, i + ESCAPE_LENGTH, to))) {
        i += 2 * ESCAPE_LENGTH;
      } else {
        return true;
      }
    }
    return false;
  }

  /** Returns the code unit that a Unicode escape at the offset names, or 0 if none is there. */
  private static char escaped(byte[] data, int at, int to) {
    if (to - at < ESCAPE_LENGTH || data[at] != '\\' || data[at + 1] != 'u') {
      return 0;
    }
    int unit = 0;
    for (int i = at + 2; i < at + ESCAPE_LENGTH; i++) {
      unit = unit << 4 | Character.digit(data[i], 16);
    }
    return (char) unit;
  }
}
