package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import java.util.HexFormat;

/** Reads bytea, whose text is a backslash, an x and hex digits. */
final class ByteaCodec implements Codec.Binary {
  private static final int PREFIX = 2;

  private final CodecBuffer buffer = new CodecBuffer();

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    int digits = to - from - PREFIX;
    int length = digits / 2;
    boolean hex = digits >= 0 && digits % 2 == 0 && data[from] == '\\' && data[from + 1] == 'x';
    if (!hex) {
      return Codecs.putUnfit(cells);
    }
    byte[] bytes = buffer.atLeast(length);
    try {
      for (int i = 0; i < length; i++) {
        int at = from + PREFIX + 2 * i;
        bytes[i] =
            (byte) (HexFormat.fromHexDigit(data[at]) << 4 | HexFormat.fromHexDigit(data[at + 1]));
      }
    } catch (NumberFormatException e) {
      return Codecs.putUnfit(cells);
    }
    cells.putBytes(bytes, 0, length);
    return true;
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {

    cells.putBytes(data, from, to - from);
    return true;
  }
}
