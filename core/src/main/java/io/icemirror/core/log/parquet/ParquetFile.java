package io.icemirror.core.log.parquet;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Lays pages, row groups and the footer out in one stream. */
final class ParquetFile implements Closeable {
  private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

  /** With a shorter version, Parquet's Java reader throws and catches for each column. */
  private static final String CREATED_BY = "icemirror version 1.0.0 (build 1)";

  private final OutputStream out;
  private final Compressor compressor;
  private final ByteArrayOutputStream thrift = new ByteArrayOutputStream();
  private final List<RowGroup> groups = new ArrayList<>();
  private List<ColumnChunk> chunks = new ArrayList<>();
  private long position;
  private long groupStart;

  ParquetFile(OutputStream stream, Compressor compressor) {
    this.out = new BufferedOutputStream(stream, 1 << 15);
    this.compressor = compressor;
    write(MAGIC, MAGIC.length);
    groupStart = position;
  }

  long size() {
    return position;
  }

  int chunkCount() {
    return groups.isEmpty() ? 0 : groups.size() * groups.get(0).getColumnsSize();
  }

  Buffer newPage() {
    return compressor.newPage();
  }

  void writePlain(Field field, Buffer page, int count, Statistics statistics) {
    writeData(startChunk(field, Encoding.PLAIN, count, statistics), Encoding.PLAIN, page);
  }

  /** Writes a column whose page holds only indexes into a dictionary of one value. */
  void writeRepeated(Field field, Buffer value, Buffer page, int count, Statistics statistics) {
    Encoding encoding = Encoding.PLAIN_DICTIONARY;
    ColumnMetaData chunk = startChunk(field, encoding, count, statistics);
    chunk.setDictionary_page_offset(position);
    writePage(
        chunk,
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(new DictionaryPageHeader(1, encoding)),
        value);
    writeData(chunk, encoding, page);
  }

  private ColumnMetaData startChunk(
      Field field, Encoding encoding, int count, Statistics statistics) {
    ColumnMetaData chunk =
        new ColumnMetaData()
            .setType(field.physicalType())
            .setEncodings(List.of(Encoding.RLE, encoding))
            .setPath_in_schema(field.path())
            .setCodec(CompressionCodec.ZSTD)
            .setNum_values(count)
            .setStatistics(statistics);
    chunks.add(new ColumnChunk(0).setMeta_data(chunk));
    return chunk;
  }

  private void writeData(ColumnMetaData chunk, Encoding encoding, Buffer page) {
    chunk.setData_page_offset(position);
    DataPageHeader header =
        new DataPageHeader((int) chunk.getNum_values(), encoding, Encoding.RLE, Encoding.RLE);
    writePage(
        chunk, new PageHeader().setType(PageType.DATA_PAGE).setData_page_header(header), page);
  }

  private void writePage(ColumnMetaData chunk, PageHeader header, Buffer page) {
    int compressed = compressor.compress(page);
    header.setUncompressed_page_size(page.size()).setCompressed_page_size(compressed);
    thrift.reset();
    try {
      Util.writePageHeader(header, thrift);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    write(thrift.toByteArray(), thrift.size());
    write(compressor.output(), compressed);
    chunk.setTotal_uncompressed_size(
        chunk.getTotal_uncompressed_size() + thrift.size() + page.size());
    chunk.setTotal_compressed_size(chunk.getTotal_compressed_size() + thrift.size() + compressed);
  }

  void endRowGroup(int rows) {
    long bytes = 0;
    for (ColumnChunk chunk : chunks) {
      bytes += chunk.getMeta_data().getTotal_uncompressed_size();
    }
    groups.add(
        new RowGroup(chunks, bytes, rows)
            .setFile_offset(groupStart)
            .setTotal_compressed_size(position - groupStart));
    chunks = new ArrayList<>();
    groupStart = position;
  }

  void writeFooter(List<Field> fields, long rows) throws IOException {
    List<SchemaElement> schema = new ArrayList<>();
    schema.add(new SchemaElement("table").setNum_children(fields.size()));
    for (int i = 0; i < fields.size(); i++) {
      schema.addAll(fields.get(i).schema());
      dropPartialBounds(i);
    }
    ColumnOrder order = ColumnOrder.TYPE_ORDER(new TypeDefinedOrder());
    thrift.reset();
    Util.writeFileMetaData(
        new FileMetaData(1, schema, rows, groups)
            .setCreated_by(CREATED_BY)
            .setColumn_orders(Collections.nCopies(fields.size(), order)),
        thrift);
    Buffer end = newPage();
    end.put(thrift.toByteArray(), 0, thrift.size());
    end.putInt(thrift.size());
    end.put(MAGIC, 0, MAGIC.length);
    write(end.array(), end.size());
  }

  /** Iceberg takes a file's bounds from the row groups that have them, even if others do not. */
  private void dropPartialBounds(int column) {
    boolean partial = false;
    for (RowGroup group : groups) {
      ColumnMetaData chunk = group.getColumns().get(column).getMeta_data();
      Statistics statistics = chunk.getStatistics();
      partial |= !statistics.isSetMin_value() && statistics.getNull_count() < chunk.getNum_values();
    }
    if (partial) {
      for (RowGroup group : groups) {
        Statistics statistics = group.getColumns().get(column).getMeta_data().getStatistics();
        statistics.unsetMin_value();
        statistics.unsetMax_value();
      }
    }
  }

  private void write(byte[] bytes, int length) {
    try {
      out.write(bytes, 0, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    position += length;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
