package io.icemirror.core.log.parquet;

import java.util.Arrays;
import org.apache.parquet.format.Statistics;

/** Finds the least and the greatest of a page's values, in Parquet's order for their type. */
final class Bounds {
  private static final int MAX_STRING_BYTES = 512;

  private Bounds() {}

  /** Sets the bounds of a page that has values, where they are worth having and can be given. */
  static void set(Statistics statistics, ParquetField field, Buffer values) {
    switch (field.physicalType()) {
      case INT32 -> ints(statistics, values);
      case INT64 -> longs(statistics, values);
      case FLOAT, DOUBLE -> floats(statistics, values, field.width());
      case FIXED_LEN_BYTE_ARRAY -> decimals(statistics, values, field.width());
      case BYTE_ARRAY -> {
        if (field.searched()) {
          strings(statistics, values);
        }
      }
      case BOOLEAN, INT96 -> {}
    }
  }

  private static void ints(Statistics statistics, Buffer values) {
    int min = Integer.MAX_VALUE;
    int max = Integer.MIN_VALUE;
    for (int offset = 0; offset < values.size(); offset += Integer.BYTES) {
      int value = values.intAt(offset);
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    statistics.setMin_value(plain(min, Integer.BYTES)).setMax_value(plain(max, Integer.BYTES));
  }

  private static void longs(Statistics statistics, Buffer values) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int offset = 0; offset < values.size(); offset += Long.BYTES) {
      long value = values.longAt(offset);
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    statistics.setMin_value(plain(min, Long.BYTES)).setMax_value(plain(max, Long.BYTES));
  }

  private static void floats(Statistics statistics, Buffer values, int width) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int offset = 0; offset < values.size(); offset += width) {
      double value =
          width == Float.BYTES
              ? Float.intBitsToFloat(values.intAt(offset))
              : Double.longBitsToDouble(values.longAt(offset));
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    // Readers disagree on where NaN sorts, and would skip rows on the strength of any bound.
    if (!Double.isNaN(min)) {
      // Parquet asks that a bound of zero cover both zeros.
      statistics.setMin_value(plainFloat(min == 0 ? -0.0 : min, width));
      statistics.setMax_value(plainFloat(max == 0 ? 0.0 : max, width));
    }
  }

  private static void decimals(Statistics statistics, Buffer values, int width) {
    byte[] bytes = values.array();
    int min = 0;
    int max = 0;
    for (int offset = width; offset < values.size(); offset += width) {
      if (compareSigned(bytes, offset, min, width) < 0) {
        min = offset;
      } else if (compareSigned(bytes, offset, max, width) > 0) {
        max = offset;
      }
    }
    statistics.setMin_value(Arrays.copyOfRange(bytes, min, min + width));
    statistics.setMax_value(Arrays.copyOfRange(bytes, max, max + width));
  }

  private static int compareSigned(byte[] bytes, int left, int right, int width) {
    return bytes[left] != bytes[right]
        ? bytes[left] - bytes[right]
        : Arrays.compareUnsigned(bytes, left, left + width, bytes, right, right + width);
  }

  private static void strings(Statistics statistics, Buffer values) {
    byte[] bytes = values.array();
    int min = Integer.BYTES;
    int minEnd = min + values.intAt(0);
    int max = min;
    int maxEnd = minEnd;
    for (int end = minEnd; end < values.size(); ) {
      int start = end + Integer.BYTES;
      end = start + values.intAt(end);
      if (Arrays.compareUnsigned(bytes, start, end, bytes, min, minEnd) < 0) {
        min = start;
        minEnd = end;
      } else if (Arrays.compareUnsigned(bytes, start, end, bytes, max, maxEnd) > 0) {
        max = start;
        maxEnd = end;
      }
    }
    if (minEnd - min <= MAX_STRING_BYTES && maxEnd - max <= MAX_STRING_BYTES) {
      statistics.setMin_value(Arrays.copyOfRange(bytes, min, minEnd));
      statistics.setMax_value(Arrays.copyOfRange(bytes, max, maxEnd));
    }
  }

  private static byte[] plainFloat(double value, int width) {
    return plain(
        width == Float.BYTES ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value),
        width);
  }

  private static byte[] plain(long value, int width) {
    Buffer buffer = new Buffer();
    buffer.putLong(value);
    return Arrays.copyOf(buffer.array(), width);
  }
}
