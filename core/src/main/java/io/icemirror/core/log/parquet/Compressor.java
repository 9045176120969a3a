package io.icemirror.core.log.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;

/** The zstd context and the working memory that all files of one thread share. */
public final class Compressor implements AutoCloseable {
  /** A page of this size is compressed while it is still in the processor's cache. */
  private static final int PAGE_BYTES = 128 << 10;

  private final ZstdCompressCtx context;
  private final int pageBytes;
  private final Buffer page = new Buffer();
  private final Buffer compressed = new Buffer();

  public Compressor() {
    this(1, PAGE_BYTES);
  }

  Compressor(int level, int pageBytes) {
    this.pageBytes = pageBytes;
    // With its own, larger table, zstd chases chance matches in hashes and identifiers: that costs
    // half as much time again and saves 3%.
    context = new ZstdCompressCtx().setLevel(level).setHashLog(10);
  }

  /**
   * Returns one that only removes repeats. Pages of hashes and identifiers then stay twice as
   * large, and are several times quicker to write and to read.
   */
  public static Compressor light() {
    return new Compressor(-1, PAGE_BYTES);
  }

  /** Returns the size from which a page counts as full. */
  int pageBytes() {
    return pageBytes;
  }

  /** Returns an empty buffer in which to put a page together. */
  Buffer newPage() {
    page.clear();
    return page;
  }

  /** Compresses a page into the start of {@link #output}, and returns its new length. */
  int compress(Buffer source) {
    compressed.clear();
    compressed.extend(Math.toIntExact(Zstd.compressBound(source.size())));
    return context.compressByteArray(
        compressed.array(), 0, compressed.size(), source.array(), 0, source.size());
  }

  byte[] output() {
    return compressed.array();
  }

  @Override
  public void close() {
    context.close();
  }
}
