package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;

/** Reads time. Outside a wide range, 24:00:00 is unfit and becomes the day's last microsecond. */
final class TimeCodec implements Codec.Binary {
  private final IsoText text = new IsoText();
  private final long last;

  TimeCodec(TimeRange range) {
    last = IsoText.MICROS_A_DAY - (range == TimeRange.WIDE ? 0 : 1);
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    text.start(data, from, to);
    long micros = text.time();
    if (!text.understood()) {
      return Codecs.putUnfit(cells);
    }
    cells.putLong(Math.min(micros, last));
    return micros <= last;
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    long micros = Wire.int64(data, from);
    if (micros > last) {
      return false;
    }
    cells.putLong(micros);
    return true;
  }

  @Override
  public byte[] textOf(byte[] data, int from, int to) {
    return IsoText.ascii(IsoText.formatTime(Wire.int64(data, from)));
  }
}
