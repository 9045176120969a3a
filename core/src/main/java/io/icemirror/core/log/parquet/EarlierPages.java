package io.icemirror.core.log.parquet;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/** The pages of one column that are compressed already, and wait for the end of the row group. */
final class EarlierPages {
  private final ParquetField field;

  /** The pages up to the last large value. Those after it are in {@link #bytes}. */
  private final List<byte[]> pieces = new ArrayList<>();

  private final Buffer bytes = new Buffer();

  /** The bounds of each page, in the form of a page, so that their bounds are those of all. */
  private final Buffer extremes = new Buffer();

  private long plainSize;
  private int count;
  private long nulls;
  private boolean unbounded;

  EarlierPages(ParquetField field) {
    this.field = field;
  }

  /** Returns the number of levels in the pages. */
  int count() {
    return count;
  }

  void add(Buffer page, int levels, Statistics statistics, Compressor compressor) {
    PageStream stream = new PageStream(new Appender(), compressor);
    stream.writeData(Encoding.PLAIN, levels, page);
    plainSize += stream.plainSize();
    count += levels;
    include(levels, statistics);
  }

  /** Adds a page of one large value, which has no bounds. {@code prefix} comes before the value. */
  void addLarge(Buffer prefix, byte[] value, int offset, int length, Compressor compressor) {
    List<byte[]> compressed = compressor.compressLarge(prefix, value, offset, length);
    PageStream stream = new PageStream(new Appender(), compressor);
    stream.writeHeader(
        PageStream.dataHeader(Encoding.PLAIN, 1),
        prefix.size() + length,
        compressed.stream().mapToInt(piece -> piece.length).sum());
    pieces.add(Arrays.copyOf(bytes.array(), bytes.size()));
    bytes.clear();
    pieces.addAll(compressed);
    plainSize += stream.plainSize() + prefix.size() + length;
    count++;
    unbounded = true;
  }

  private void include(int levels, Statistics statistics) {
    nulls += statistics.getNull_count();
    if (statistics.isSetMin_value()) {
      putExtreme(statistics.getMin_value());
      putExtreme(statistics.getMax_value());
    } else {
      unbounded |= statistics.getNull_count() < levels;
    }
  }

  private void putExtreme(byte[] value) {
    if (field.physicalType() == Type.BYTE_ARRAY) {
      extremes.putWithLength(value, 0, value.length);
    } else {
      extremes.put(value, 0, value.length);
    }
  }

  /** Writes the pages and a last one, forgets them, and returns the statistics of them all. */
  Statistics drainTo(PageStream stream, Buffer last, int levels, Statistics ofLast) {
    pieces.forEach(piece -> stream.write(piece, piece.length, 0));
    pieces.clear();
    stream.write(bytes.array(), bytes.size(), plainSize);
    if (levels > 0) {
      stream.writeData(Encoding.PLAIN, levels, last);
    }
    if (count == 0) {
      return ofLast;
    }
    include(levels, ofLast);
    Statistics statistics = new Statistics().setNull_count(nulls);
    if (!unbounded && extremes.size() > 0) {
      Bounds.set(statistics, field, extremes);
    }
    bytes.recycle();
    extremes.clear();
    plainSize = 0;
    count = 0;
    nulls = 0;
    unbounded = false;
    return statistics;
  }

  private final class Appender extends OutputStream {
    @Override
    public void write(int value) {
      bytes.putByte(value);
    }

    @Override
    public void write(byte[] source, int from, int length) {
      bytes.put(source, from, length);
    }
  }
}
