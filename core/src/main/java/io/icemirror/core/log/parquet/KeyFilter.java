package io.icemirror.core.log.parquet;

import io.icemirror.core.model.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.XxHash;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Uncompressed;
import org.apache.parquet.format.Util;

/**
 * Builds the Bloom filter of a key column, for each row group. Changes are spread over all keys, so
 * bounds exclude nothing, and a query by key would otherwise decompress every pending change.
 */
final class KeyFilter {
  /** DuckDB casts the other kinds of keys as it reads them, and then asks no filter. */
  private static final Set<ValueType.Kind> KINDS =
      Set.of(ValueType.Kind.INT, ValueType.Kind.LONG, ValueType.Kind.STRING);

  /** Fewer rows are read as fast as their filter. */
  private static final int MIN_ROWS = 1000;

  private static final XxHash HASH = new XxHash();

  private final ParquetField field;
  private final Buffer hashes = new Buffer();

  KeyFilter(ParquetField field) {
    this.field = field;
  }

  static boolean suits(ValueType type) {
    return !type.list() && KINDS.contains(type.kind());
  }

  /** Takes the values of a page. Parquet hashes them as they are stored, without their lengths. */
  void add(Buffer values) {
    boolean strings = field.physicalType() == Type.BYTE_ARRAY;
    int width = field.width();
    ByteBuffer view = ByteBuffer.wrap(values.array());
    for (int end = 0; end < values.size(); ) {
      int start = strings ? end + width : end;
      end = start + (strings ? values.intAt(end) : width);
      hashes.putLong(HASH.hashByteBuffer(view.limit(end).position(start)));
    }
  }

  /** Takes a row group's last page, and returns the group's filter as a file stores it. */
  Optional<byte[]> drain(Buffer lastValues, int rows) {
    if (rows < MIN_ROWS) {
      hashes.clear();
      return Optional.empty();
    }
    add(lastValues);
    int bits = BlockSplitBloomFilter.optimalNumOfBits(rows, BlockSplitBloomFilter.DEFAULT_FPP);
    BlockSplitBloomFilter filter = new BlockSplitBloomFilter(bits / Byte.SIZE);
    for (int offset = 0; offset < hashes.size(); offset += Long.BYTES) {
      filter.insertHash(hashes.longAt(offset));
    }
    hashes.recycle();
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try {
      Util.writeBloomFilterHeader(
          new BloomFilterHeader(
              filter.getBitsetSize(),
              BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
              BloomFilterHash.XXHASH(new org.apache.parquet.format.XxHash()),
              BloomFilterCompression.UNCOMPRESSED(new Uncompressed())),
          stored);
      filter.writeTo(stored);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(stored.toByteArray());
  }
}
