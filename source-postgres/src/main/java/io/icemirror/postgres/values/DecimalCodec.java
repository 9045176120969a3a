package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;

/**
 * Reads numeric into a decimal, adding up its digits in 128 bits. Surplus decimals are rounded half
 * away from zero, as Postgres rounds; a value that is too large, or no number, becomes null.
 */
final class DecimalCodec implements Codec.Binary {
  private static final int[] POWERS = {1, 10, 100, 1000, 10_000};

  // The binary form: the number of groups of four digits, the power of 10,000 that the first one
  // stands for, the sign, the number of decimals to show, and the groups without trailing zeros.
  private static final int WEIGHT = 2;
  private static final int SIGN = 4;
  private static final int SHOWN = 6;
  private static final int GROUPS = 8;
  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xc000;
  private static final int INFINITY = 0xd000;
  private static final int NEGATIVE_INFINITY = 0xf000;

  private final int wholeDigits;
  private final int scale;
  private final long limitHigh;
  private final long limitLow;
  private long high;
  private long low;

  DecimalCodec(int precision, int scale) {
    this.wholeDigits = precision - scale;
    this.scale = scale;
    BigInteger limit = BigInteger.TEN.pow(precision);
    this.limitHigh = limit.shiftRight(Long.SIZE).longValue();
    this.limitLow = limit.longValue();
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    boolean negative = from < to && data[from] == '-';
    int start = negative ? from + 1 : from;
    int point = skipDigits(data, start, to);
    boolean wellFormed =
        point > start
            && (point == to || (data[point] == '.' && skipDigits(data, point + 1, to) == to));
    while (start < point && data[start] == '0') {
      start++;
    }
    if (!wellFormed || point - start > wholeDigits) {
      return Codecs.putUnfit(cells);
    }
    high = 0;
    low = 0;
    for (int i = start; i < point; i++) {
      append(10, data[i] - '0');
    }
    int surplus = point + 1 + scale;
    for (int i = point + 1; i < surplus; i++) {
      append(10, i < to ? data[i] - '0' : 0);
    }
    boolean exact = true;
    for (int i = surplus; i < to && exact; i++) {
      exact = data[i] == '0';
    }
    if (!exact && data[surplus] >= '5') {
      append(1, 1);
      if (high == limitHigh && low == limitLow) {
        return Codecs.putUnfit(cells);
      }
    }
    put(negative, cells);
    return exact;
  }

  private static int skipDigits(byte[] data, int from, int to) {
    int i = from;
    while (i < to && data[i] >= '0' && data[i] <= '9') {
      i++;
    }
    return i;
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    int count = (to - from - GROUPS) / 2;
    int weight = Wire.int16(data, from + WEIGHT);
    int sign = Wire.int16(data, from + SIGN) & 0xffff;
    if ((sign != 0 && sign != NEGATIVE)
        || (count > 0 && 4 * weight + digits(group(data, from, count, 0)) > wholeDigits)) {
      return false;
    }
    // The column's last decimal ends the group before this one, or lies within this one.
    int partial = weight + 1 + scale / 4;
    int kept = scale % 4;
    int last = group(data, from, count, partial);
    if (count > 0 && (count > partial + 1 || last % POWERS[4 - kept] != 0)) {
      return false;
    }
    high = 0;
    low = 0;
    for (int i = 0; i < partial; i++) {
      append(10_000, group(data, from, count, i));
    }
    append(POWERS[kept], last / POWERS[4 - kept]);
    put(sign == NEGATIVE, cells);
    return true;
  }

  /** Returns the digits before the point of a value in binary form. */
  static int wholeDigits(byte[] data, int from, int to) {
    int count = (to - from - GROUPS) / 2;
    int weight = Wire.int16(data, from + WEIGHT);
    return count == 0 || weight < 0 ? 0 : 4 * weight + digits(group(data, from, count, 0));
  }

  /** Returns its digits after the point, without trailing zeros. */
  static int decimals(byte[] data, int from, int to) {
    int count = (to - from - GROUPS) / 2;
    int decimals = count == 0 ? 0 : 4 * (count - 1 - Wire.int16(data, from + WEIGHT));
    for (int last = group(data, from, count, count - 1);
        decimals > 0 && last % 10 == 0;
        last /= 10) {
      decimals--;
    }
    return Math.max(decimals, 0);
  }

  private static int group(byte[] data, int from, int count, int index) {
    return index >= 0 && index < count ? Wire.int16(data, from + GROUPS + 2 * index) : 0;
  }

  private static int digits(int group) {
    return group >= 100 ? (group >= 1000 ? 4 : 3) : (group >= 10 ? 2 : 1);
  }

  @Override
  public byte[] textOf(byte[] data, int from, int to) {
    int sign = Wire.int16(data, from + SIGN) & 0xffff;
    String text =
        switch (sign) {
          case NAN -> "NaN";
          case INFINITY -> "Infinity";
          case NEGATIVE_INFINITY -> "-Infinity";
          default -> (sign == NEGATIVE ? "-" : "") + magnitude(data, from, to);
        };
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  private static String magnitude(byte[] data, int from, int to) {
    int count = (to - from - GROUPS) / 2;
    int weight = Wire.int16(data, from + WEIGHT);
    int shown = Wire.int16(data, from + SHOWN);
    StringBuilder text = new StringBuilder().append(weight < 0 ? 0 : group(data, from, count, 0));
    for (int i = 1; i <= weight; i++) {
      appendGroup(text, group(data, from, count, i));
    }
    int end = text.length() + (shown == 0 ? 0 : shown + 1);
    text.append('.');
    for (int i = weight + 1; text.length() < end; i++) {
      appendGroup(text, group(data, from, count, i));
    }
    return text.substring(0, end);
  }

  private static void appendGroup(StringBuilder text, int group) {
    text.append("000", 0, 4 - digits(group)).append(group);
  }

  /** Multiplies the sum so far by a small factor, and adds to it. */
  private void append(int factor, int addend) {
    long carry = Math.multiplyHigh(low, factor) + ((low >> 63) & factor);
    long product = low * factor;
    low = product + addend;
    high = high * factor + carry + (product < 0 && low >= 0 ? 1 : 0);
  }

  private void put(boolean negative, Cells cells) {
    if (negative) {
      cells.putDecimal(low == 0 ? -high : ~high, -low);
    } else {
      cells.putDecimal(high, low);
    }
  }
}
