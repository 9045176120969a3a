package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;

/** Reads date. In a wide range, the largest count of days and its negative are the infinities. */
final class DateCodec implements Codec.Binary {
  private final IsoText text = new IsoText();
  private final TimeRange range;

  DateCodec(TimeRange range) {
    this.range = range;
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    text.start(data, from, to);
    int infinity = text.infinity();
    long day = infinity == 0 ? text.date() : (long) infinity * Integer.MAX_VALUE;
    if (infinity == 0 && !text.understood()) {
      return Codecs.putUnfit(cells);
    }
    long nearest =
        range == TimeRange.WIDE
            ? day
            : Math.max(IsoText.FIRST_DAY, Math.min(IsoText.LAST_DAY, day));
    cells.putInt((int) nearest);
    return nearest == day || infinity != 0 && range == TimeRange.ENDS_FOR_INFINITY;
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    long day = (long) Wire.int32(data, from) + Wire.EPOCH_DAYS;
    if (day < IsoText.FIRST_DAY + range.margin() || day > IsoText.LAST_DAY - range.margin()) {
      return false;
    }
    cells.putInt((int) day);
    return true;
  }

  @Override
  public byte[] textOf(byte[] data, int from, int to) {
    int day = Wire.int32(data, from);
    return day == Integer.MAX_VALUE || day == Integer.MIN_VALUE
        ? IsoText.formatInfinity(day > 0)
        : IsoText.ascii(IsoText.formatDate((long) day + Wire.EPOCH_DAYS, ""));
  }
}
