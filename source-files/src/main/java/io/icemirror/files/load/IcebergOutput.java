package io.icemirror.files.load;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.ValueType;
import io.icemirror.files.cast.Datum;
import io.icemirror.files.format.BadData;
import io.icemirror.files.model.Copy;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.TableColumn;
import io.icemirror.files.table.IcebergTables;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetUtil;
import org.jspecify.annotations.Nullable;

/** Writes the data files of an Iceberg table, or copies staged Parquet files in as they are. */
final class IcebergOutput implements Output {
  /** Each open file buffers a row group, so both are bounded. */
  private static final int OPEN_FILES = 64;

  private static final long ROW_GROUP_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8 / OPEN_FILES);
  private static final long FILE_BYTES = 256 << 20;

  /**
   * Parquet looks at the size of its buffers only now and then, by the average row. So the files
   * are finished whenever rows far above any usual average have added up.
   */
  private static final long LONG_ROW_BYTES = 64 << 10;

  private static final long LONG_ROWS_BYTES = Runtime.getRuntime().maxMemory() / 32;

  private final ObjectName name;
  private final Table table;
  private final List<TableColumn> columns;
  private final boolean copies;
  private final Record record;
  private final InternalRecordWrapper wrapper;
  private final PartitionKey key;
  private final Map<PartitionKey, DataWriter<Record>> writers =
      new LinkedHashMap<>(16, 0.75f, true);
  private final List<DataFile> files = new ArrayList<>();
  private @Nullable PartitionKey partitionOfCopy;
  private long longRowBytes;

  IcebergOutput(Work work, Copy copy, Table table, List<TableColumn> columns) {
    if (!IcebergTables.columns(table).equals(work.columns())) {
      throw new MirrorException(
          MirrorException.Kind.PASSING,
          "Iceberg table %s has just changed.".formatted(copy.table()));
    }
    this.name = copy.table();
    this.table = table;
    this.columns = columns;
    copies = copy.addFiles();
    record = GenericRecord.create(table.schema());
    wrapper = new InternalRecordWrapper(table.schema().asStruct());
    key = new PartitionKey(table.spec(), table.schema());
  }

  @Override
  public void write(Datum[] values) {
    long size = 0;
    for (int i = 0; i < values.length; i++) {
      size += values[i].size();
      record.setField(
          columns.get(i).name(), generic(values[i].get(), columns.get(i).requireType()));
    }
    key.partition(wrapper.wrap(record));
    if (copies) {
      if (partitionOfCopy != null && !partitionOfCopy.equals(key)) {
        throw BadData.inFile(
            "The file has rows of more than one partition, so it cannot be added as it is. Use LOAD_MODE = FULL_INGEST.");
      }
      partitionOfCopy = partitionOfCopy == null ? key.copy() : partitionOfCopy;
      return;
    }
    DataWriter<Record> writer = writers.get(key);
    if (writer == null) {
      if (writers.size() == OPEN_FILES) {
        finishFile(writers.keySet().iterator().next());
      }
      writer = open(key.copy());
    }
    writer.write(record);
    longRowBytes += size > LONG_ROW_BYTES ? size : 0;
    if (longRowBytes > LONG_ROWS_BYTES) {
      List.copyOf(writers.keySet()).forEach(this::finishFile);
      longRowBytes = 0;
    } else if (writer.length() > FILE_BYTES) {
      finishFile(key);
    }
  }

  /**
   * Copies in the file whose rows have just been checked through {@link #write}; null if it failed.
   */
  void endFile(@Nullable Path file) throws IOException {
    PartitionKey partition = partitionOfCopy;
    partitionOfCopy = null;
    if (partition == null || file == null) {
      return;
    }
    ParquetFit.require(file, table.schema());
    Metrics metrics =
        ParquetUtil.fileMetrics(
            org.apache.iceberg.Files.localInput(file.toFile()),
            MetricsConfig.forTable(table),
            MappingUtil.create(table.schema()));
    OutputFile copy = newFile(partition);
    long size;
    try (OutputStream out = copy.create()) {
      size = Files.copy(file, out);
    } catch (IOException | RuntimeException e) {
      throw failure(e);
    }
    files.add(
        DataFiles.builder(table.spec())
            .withPath(copy.location())
            .withFileSizeInBytes(size)
            .withMetrics(metrics)
            .withPartition(partition)
            .build());
  }

  @Override
  public Written finish() {
    List.copyOf(writers.keySet()).forEach(this::finishFile);
    List<String> described =
        files.stream().map(file -> ContentFileParser.toJson(file, table.spec())).toList();
    files.clear();
    return new Written(
        List.of(),
        described.isEmpty()
            ? null
            : new IcebergTables.Append(name, table.uuid().toString(), described));
  }

  @Override
  public void close() {
    List.copyOf(writers.keySet()).forEach(this::finishFile);
    files.forEach(file -> table.io().deleteFile(file.location()));
  }

  private DataWriter<Record> open(PartitionKey partition) {
    try {
      DataWriter<Record> writer =
          Parquet.writeData(newFile(partition))
              .forTable(table)
              .withPartition(partition)
              .set("write.parquet.row-group-size-bytes", String.valueOf(ROW_GROUP_BYTES))
              .set("write.parquet.row-group-check-min-record-count", "10")
              .set("write.parquet.row-group-check-max-record-count", "100")
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      writers.put(partition, writer);
      return writer;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private OutputFile newFile(PartitionKey partition) {
    String file = UUID.randomUUID() + ".parquet";
    return table
        .io()
        .newOutputFile(
            table.spec().isUnpartitioned()
                ? table.locationProvider().newDataLocation(file)
                : table.locationProvider().newDataLocation(table.spec(), partition, file));
  }

  private void finishFile(PartitionKey partition) {
    DataWriter<Record> writer = Objects.requireNonNull(writers.remove(partition));
    try {
      writer.close();
    } catch (IOException e) {
      throw failure(e);
    }
    files.add(writer.toDataFile());
  }

  private MirrorException failure(Exception cause) {
    return new MirrorException(
        MirrorException.Kind.PASSING,
        "Cannot write to Iceberg table %s: %s.".formatted(name, MirrorException.describe(cause)),
        cause);
  }

  private static @Nullable Object generic(@Nullable Object value, ValueType type) {
    if (value instanceof List<?> list) {
      return list.stream().map(element -> generic(element, type)).toList();
    } else if (value instanceof Instant instant) {
      return instant.atOffset(ZoneOffset.UTC);
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return type.kind() == ValueType.Kind.UUID && value instanceof String text
        ? UUID.fromString(text)
        : value;
  }
}
