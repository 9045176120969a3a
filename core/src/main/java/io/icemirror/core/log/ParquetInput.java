package io.icemirror.core.log;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.InputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Opens the log's data files. Parquet's usual way in parses Hadoop's configuration for each file,
 * which costs more than reading a small one.
 */
public final class ParquetInput {
  /** On object storage each seek is a request. */
  private static final long READ_WHOLE_BYTES = 256 << 10;

  private ParquetInput() {}

  public static ParquetFileReader open(FileIO io, String location, long length) throws IOException {
    org.apache.iceberg.io.InputFile stored = io.newInputFile(location, length);
    org.apache.iceberg.io.InputFile source = length <= READ_WHOLE_BYTES ? inMemory(stored) : stored;
    InputFile file =
        new InputFile() {
          @Override
          public long getLength() {
            return length;
          }

          @Override
          public SeekableInputStream newStream() {
            org.apache.iceberg.io.SeekableInputStream stream = source.newStream();
            return new DelegatingSeekableInputStream(stream) {
              @Override
              public long getPos() throws IOException {
                return stream.getPos();
              }

              @Override
              public void seek(long position) throws IOException {
                stream.seek(position);
              }
            };
          }

          @Override
          public String toString() {
            return location;
          }
        };
    return ParquetFileReader.open(
        file,
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new Codecs())
            .usePageChecksumVerification(true)
            .build());
  }

  private static org.apache.iceberg.io.InputFile inMemory(org.apache.iceberg.io.InputFile file)
      throws IOException {
    try (InputStream in = file.newStream()) {
      return new InMemoryInputFile(file.location(), in.readAllBytes());
    }
  }

  private static final class Codecs
      implements CompressionCodecFactory, CompressionCodecFactory.BytesInputDecompressor {
    /** Making one costs more than a small page does. */
    private @Nullable ZstdDecompressCtx context;

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
      throw new UnsupportedOperationException("Only for reading");
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
      if (codec != CompressionCodecName.ZSTD) {
        throw new IllegalArgumentException("The log's files use zstd, not " + codec);
      }
      return this;
    }

    @Override
    public BytesInput decompress(BytesInput compressed, int length) throws IOException {
      if (context == null) {
        context = new ZstdDecompressCtx();
      }
      return BytesInput.from(context.decompress(compressed.toInputStream().readAllBytes(), length));
    }

    @Override
    public void decompress(ByteBuffer input, int inputLength, ByteBuffer output, int length) {
      throw new UnsupportedOperationException("Only for pages on the heap");
    }

    @Override
    public void release() {
      if (context != null) {
        context.close();
        context = null;
      }
    }
  }
}
