package io.icemirror.core.log.parquet;

import java.util.Arrays;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Collects one column of the current row group, already in the form of its pages. */
final class ColumnWriter implements Cells {
  /** The size of a row group's strings and lists, which its number of rows does not tell. */
  static final class Tally {
    long bytes;
  }

  // A list's definition level is 3 for an element, and lower by these for what has no value.
  private static final int NULL_VALUE = 1;
  private static final int EMPTY_LIST = 2;
  private static final int NULL_LIST = 3;

  /** A value of this size gets a page of its own, and is compressed from where it lies. */
  private static final int LARGE_BYTES = 1 << 20;

  private final ParquetField field;
  private final boolean list;
  private final int width;
  private final Tally tally;
  private final Compressor compressor;
  private final Buffer values = new Buffer();
  private final Levels definitions;
  private final Levels repetitions = new Levels(1);
  private final EarlierPages earlier;
  private int earlierRows;

  /** The open page's values, nulls and empty lists: its number of levels. */
  private int count;

  private int nulls;
  private int lists;
  private int listStart = -1;
  private boolean constant;
  private @Nullable KeyFilter filter;

  ColumnWriter(ParquetField field, Tally tally, Compressor compressor) {
    this.field = field;
    this.list = field.type().list();
    this.width = field.width();
    this.tally = tally;
    this.compressor = compressor;
    this.definitions = new Levels(list ? 2 : 1);
    this.earlier = new EarlierPages(field);
  }

  ParquetField field() {
    return field;
  }

  /** Makes the one value that has been put the value of every row of the file. */
  void repeatForAllRows() {
    constant = true;
  }

  /** Gives the column Bloom filters if its type suits them. Call it before the first value. */
  void filterAsKey() {
    if (!constant && KeyFilter.suits(field.type())) {
      filter = new KeyFilter(field);
    }
  }

  /** Puts nulls until the column has so many rows. */
  void padTo(int rows) {
    while (rows() < rows) {
      putNull();
    }
  }

  private int rows() {
    return earlierRows + (list ? lists : count);
  }

  @Override
  public void putNull() {
    boolean wholeList = list && listStart < 0;
    if (wholeList) {
      startRow();
    }
    putAbsent(wholeList ? NULL_LIST : NULL_VALUE);
  }

  private void putAbsent(int shortfall) {
    definitions.lower(count++, shortfall);
    nulls++;
  }

  @Override
  public void putBoolean(boolean value) {
    int bit = (count++ - nulls) & 7;
    if (bit == 0) {
      values.putByte(0);
    }
    values.array()[values.size() - 1] |= (byte) ((value ? 1 : 0) << bit);
  }

  @Override
  public void putInt(int value) {
    values.putInt(value);
    count++;
  }

  @Override
  public void putLong(long value) {
    values.putLong(value);
    count++;
  }

  @Override
  public void putFloat(float value) {
    putInt(Float.floatToIntBits(value));
  }

  @Override
  public void putDouble(double value) {
    putLong(Double.doubleToLongBits(value));
  }

  @Override
  public void putDecimal(long high, long low) {
    if (width == Integer.BYTES) {
      values.putInt((int) low);
    } else if (width == Long.BYTES) {
      values.putLong(low);
    } else {
      for (int shift = (width - Long.BYTES - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
        values.putByte((int) (high >> shift));
      }
      values.putLong(Long.reverseBytes(low));
    }
    count++;
  }

  @Override
  public void putBytes(byte[] bytes, int offset, int length) {
    tally.bytes += length;
    if (length >= LARGE_BYTES && !list && filter == null) {
      putLarge(bytes, offset, length);
    } else {
      values.putWithLength(bytes, offset, length);
      count++;
    }
  }

  private void putLarge(byte[] bytes, int offset, int length) {
    if (count > 0) {
      endPage();
    }
    Buffer prefix = compressor.newPage();
    Levels.writeUniform(prefix, 1, 1);
    prefix.putInt(length);
    earlier.addLarge(prefix, bytes, offset, length, compressor);
    earlierRows++;
  }

  @Override
  public void beginList() {
    startRow();
    listStart = count;
  }

  private void startRow() {
    repetitions.lower(count, 1);
    lists++;
  }

  @Override
  public void endList() {
    tally.bytes += (long) (count - listStart) * width;
    if (count == listStart) {
      putAbsent(EMPTY_LIST);
    }
    listStart = -1;
  }

  /** Writes the column's part of a row group. A column that was given nothing is all null. */
  void drainTo(ParquetFile file, int rows) {
    if (constant) {
      writeConstant(file, rows);
    } else if (rows() == 0) {
      writeNulls(file, rows);
    } else if (rows() == rows) {
      writeValues(file);
    } else {
      throw new IllegalStateException(
          "Column %s has %d values for %d rows".formatted(field.name(), rows(), rows));
    }
  }

  /** Compresses the open page if it is full. Call it between rows. */
  void endPageIfFull() {
    if (!constant && values.size() >= compressor.pageBytes()) {
      endPage();
    }
  }

  private void endPage() {
    earlier.add(fill(compressor.newPage()), count, statistics(), compressor);
    earlierRows = rows();
    if (filter != null) {
      filter.add(values);
    }
    values.clear();
    startPage();
  }

  private void writeValues(ParquetFile file) {
    file.writePlain(field, earlier, fill(file.newPage()), count, statistics());
    if (filter != null) {
      filter.drain(values, rows()).ifPresent(file::addFilter);
    }
    if (earlierRows == 0) {
      values.recycle();
    }
    values.clear();
    earlierRows = 0;
    startPage();
  }

  private Buffer fill(Buffer page) {
    if (list) {
      repetitions.drainTo(page, count);
    }
    definitions.drainTo(page, count);
    page.put(values.array(), 0, values.size());
    return page;
  }

  private void startPage() {
    count = 0;
    nulls = 0;
    lists = 0;
  }

  private void writeNulls(ParquetFile file, int rows) {
    Buffer page = file.newPage();
    if (list) {
      Levels.writeUniform(page, rows, 0);
    }
    Levels.writeUniform(page, rows, 0);
    file.writePlain(field, earlier, page, rows, new Statistics().setNull_count(rows));
  }

  private void writeConstant(ParquetFile file, int rows) {
    Buffer page = file.newPage();
    Levels.writeUniform(page, rows, 1);
    if (field.physicalType() == Type.BOOLEAN) {
      // Parquet has no dictionaries of booleans.
      int start = page.extend((rows + 7) / 8);
      Arrays.fill(page.array(), start, page.size(), (byte) -values.array()[0]);
      file.writePlain(field, earlier, page, rows, statistics());
    } else {
      int bitsOfAnIndex = 1;
      page.putByte(bitsOfAnIndex);
      Levels.writeRun(page, rows, 0);
      file.writeRepeated(field, values, page, rows, statistics());
    }
  }

  private Statistics statistics() {
    Statistics statistics = new Statistics().setNull_count(nulls);
    if (!list && count > nulls) {
      Bounds.set(statistics, field, values);
    }
    return statistics;
  }
}
