package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import java.time.LocalDate;

/**
 * Reads timestamp and timestamptz. In a wide range, the largest count and its negative are the
 * infinities.
 */
final class TimestampCodec implements Codec.Binary {
  private static final long FIRST = IsoText.FIRST_DAY * IsoText.MICROS_A_DAY;
  private static final long LAST = (IsoText.LAST_DAY + 1) * IsoText.MICROS_A_DAY - 1;

  /** Postgres's last years overflow a count from 1970. This day is the last of the year 294246. */
  private static final long LAST_WIDE_DAY = LocalDate.of(294_246, 12, 31).toEpochDay();

  private static final long LAST_WIDE = (LAST_WIDE_DAY + 1) * IsoText.MICROS_A_DAY - 1;

  private final IsoText text = new IsoText();
  private final TimeRange range;
  private final boolean zoned;

  TimestampCodec(boolean zoned, TimeRange range) {
    this.range = range;
    this.zoned = zoned;
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    text.start(data, from, to);
    int infinity = text.infinity();
    long micros = infinity == 0 ? moment() : infinity * Long.MAX_VALUE;
    if (infinity == 0 && !text.understood()) {
      return Codecs.putUnfit(cells);
    }
    if (range == TimeRange.WIDE) {
      cells.putLong(micros);
      return infinity != 0 || micros <= LAST_WIDE;
    }
    long nearest = Math.max(FIRST, Math.min(LAST, micros));
    cells.putLong(nearest);
    return nearest == micros || infinity != 0 && range == TimeRange.ENDS_FOR_INFINITY;
  }

  private long moment() {
    long day = Math.min(text.date(), LAST_WIDE_DAY + 2);
    text.expect(' ');
    return day * IsoText.MICROS_A_DAY + text.time() - (zoned ? text.offset() : 0);
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    long micros = Wire.int64(data, from);
    if (micros < FIRST + range.margin() - Wire.EPOCH_MICROS
        || micros > LAST - range.margin() - Wire.EPOCH_MICROS) {
      return false;
    }
    cells.putLong(micros + Wire.EPOCH_MICROS);
    return true;
  }

  @Override
  public byte[] textOf(byte[] data, int from, int to) {
    long micros = Wire.int64(data, from);
    return micros == Long.MAX_VALUE || micros == Long.MIN_VALUE
        ? IsoText.formatInfinity(micros > 0)
        : IsoText.ascii(IsoText.formatTimestamp(Wire.EPOCH_DAYS, micros, zoned));
  }
}
