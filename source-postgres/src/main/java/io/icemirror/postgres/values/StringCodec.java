package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;

/** Carries text as it is, or without the padding of a char(n). */
final class StringCodec implements Codec.Binary {
  private final boolean unpadded;

  StringCodec(boolean unpadded) {
    this.unpadded = unpadded;
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    return tryBinary(data, from, to, cells);
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    int end = to;
    while (unpadded && end > from && data[end - 1] == ' ') {
      end--;
    }
    cells.putBytes(data, from, end - from);
    return true;
  }
}
