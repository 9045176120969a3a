package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;

/** Carries a finite interval as its text, since Iceberg has no such type. The target reads that. */
final class IntervalCodec implements Codec {
  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    // Of all that Postgres prints for an interval, only infinity ends so.
    if (to - from > 1 && data[to - 2] == 't' && data[to - 1] == 'y') {
      return Codecs.putUnfit(cells);
    }
    cells.putBytes(data, from, to - from);
    return true;
  }
}
