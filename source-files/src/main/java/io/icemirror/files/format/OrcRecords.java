package io.icemirror.files.format;

import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.UnionColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** ORC, a stripe and a batch of rows at a time, through Apache ORC. */
final class OrcRecords implements RecordReader {
  private final FileChannel disk;
  private final Reader file;
  private final Iterator<StripeInformation> stripes;
  private final HeapShare heap = new HeapShare();
  private final FileFormat format;
  private final Limits limits;
  private final RecordBudget budget;
  private final StringCleaner cleaner;
  private final Row row = new Row();
  private org.apache.orc.@Nullable RecordReader batches;
  private VectorizedRowBatch batch = new VectorizedRowBatch(0, 0);
  private int next;
  private long records;
  private long bytesRead;

  OrcRecords(Path path, FileFormat format, Limits limits) throws IOException {
    this.format = format;
    this.limits = limits;
    budget = new RecordBudget(limits);
    cleaner = new StringCleaner(format);
    disk = FileChannel.open(path);
    try {
      OrcSizes.checkTail(disk);
      file = open(path);
    } catch (IOException | RuntimeException e) {
      disk.close();
      throw e;
    }
    stripes = file.getStripes().iterator();
  }

  private static Reader open(Path path) throws IOException {
    Configuration settings = new Configuration(false);
    RawLocalFileSystem files = new RawLocalFileSystem();
    files.initialize(files.getUri(), settings);
    return OrcFile.createReader(
        new org.apache.hadoop.fs.Path(path.toUri()),
        OrcFile.readerOptions(settings)
            .filesystem(files)
            .maxLength(Files.size(path))
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(true));
  }

  @Override
  public @Nullable Row read() throws IOException {
    if (next == batch.size) {
      next = 0;
      while (batches == null || !batches.nextBatch(batch)) {
        if (!nextStripe()) {
          return null;
        }
      }
    }
    row.start(++records);
    budget.startRecord();
    TypeDescription schema = file.getSchema();
    int index = next++;
    row.setWhole(
        schema.getCategory() == TypeDescription.Category.STRUCT
            ? struct(schema, batch.cols, index, 1)
            : value(schema, batch.cols[0], index, 1));
    return cleaner.clean(row);
  }

  @Override
  public long line() {
    return records;
  }

  @Override
  public void close() throws IOException {
    try (disk;
        file;
        heap) {
      closeStripe();
    }
  }

  private boolean nextStripe() throws IOException {
    closeStripe();
    if (!stripes.hasNext()) {
      return false;
    }
    StripeInformation stripe = stripes.next();
    OrcSizes sizes = new OrcSizes(disk, file, stripe);
    sizes.checkRecords(limits);
    heap.reserve(sizes.heapBytes(), "A stripe with its dictionaries", "Write smaller stripes");
    batch = file.getSchema().createRowBatch(sizes.batchRows());
    batches = file.rows(file.options().range(stripe.getOffset(), 1));
    return true;
  }

  private void closeStripe() throws IOException {
    batch = new VectorizedRowBatch(0, 0);
    if (batches != null) {
      batches.close();
      batches = null;
    }
  }

  private Object struct(TypeDescription type, ColumnVector[] fields, int index, int depth) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < fields.length; i++) {
      object.put(
          budget.name(type.getFieldNames().get(i), depth),
          value(type.getChildren().get(i), fields[i], index, depth + 1));
    }
    return object;
  }

  private @Nullable Object value(
      TypeDescription type, ColumnVector vector, int position, int depth) {
    budget.value(depth);
    int index = vector.isRepeating ? 0 : position;
    if (!vector.noNulls && vector.isNull[index]) {
      return null;
    }
    return switch (type.getCategory()) {
      case BOOLEAN -> ((LongColumnVector) vector).vector[index] != 0;
      case BYTE, SHORT, INT, LONG -> ((LongColumnVector) vector).vector[index];
      case FLOAT -> (float) ((DoubleColumnVector) vector).vector[index];
      case DOUBLE -> ((DoubleColumnVector) vector).vector[index];
      case DECIMAL ->
          ((DecimalColumnVector) vector)
              .vector[index]
              .getHiveDecimal()
              .bigDecimalValue()
              .setScale(type.getScale());
      case DATE -> LocalDate.ofEpochDay(((LongColumnVector) vector).vector[index]);
      case TIMESTAMP ->
          LocalDateTime.ofInstant(instant((TimestampColumnVector) vector, index), ZoneOffset.UTC);
      case TIMESTAMP_INSTANT -> instant((TimestampColumnVector) vector, index);
      case STRING, VARCHAR, CHAR ->
          BinaryValues.utf8(ByteBuffer.wrap(bytes((BytesColumnVector) vector, index)), format);
      case STRUCT -> struct(type, ((StructColumnVector) vector).fields, index, depth);
      case LIST -> list(type, (ListColumnVector) vector, index, depth);
      case MAP -> map(type, (MapColumnVector) vector, index, depth);
      case UNION -> {
        UnionColumnVector union = (UnionColumnVector) vector;
        yield value(
            type.getChildren().get(union.tags[index]),
            union.fields[union.tags[index]],
            index,
            depth);
      }
      default -> bytes((BytesColumnVector) vector, index);
    };
  }

  private Object list(TypeDescription type, ListColumnVector vector, int index, int depth) {
    List<@Nullable Object> array = new ArrayList<>();
    for (int i = 0; i < vector.lengths[index]; i++) {
      array.add(
          value(
              type.getChildren().get(0), vector.child, (int) vector.offsets[index] + i, depth + 1));
    }
    return array;
  }

  private Object map(TypeDescription type, MapColumnVector vector, int index, int depth) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < vector.lengths[index]; i++) {
      int at = (int) vector.offsets[index] + i;
      Object key = value(type.getChildren().get(0), vector.keys, at, depth + 1);
      object.put(
          key == null ? "null" : Values.text(key),
          value(type.getChildren().get(1), vector.values, at, depth + 1));
    }
    return object;
  }

  private byte[] bytes(BytesColumnVector vector, int index) {
    int length = vector.length[index];
    budget.bytes(length);
    bytesRead += length;
    if (bytesRead > limits.decompressedSize()) {
      throw Decompression.tooLarge(limits.decompressedSize());
    }
    return length == 0
        ? new byte[0]
        : Arrays.copyOfRange(
            vector.vector[index], vector.start[index], vector.start[index] + length);
  }

  private static Instant instant(TimestampColumnVector vector, int index) {
    return Instant.ofEpochSecond(Math.floorDiv(vector.time[index], 1000), vector.nanos[index]);
  }
}
