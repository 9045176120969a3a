package io.icemirror.core.log;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Json;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and writes the meta log's rows: one for each operation, in Avro files. */
public final class MetaFiles {
  static final Schema SCHEMA =
      new Schema(
          required(1, "position", Types.LongType.get()),
          required(2, "ordinal", Types.IntegerType.get()),
          required(3, "epoch", Types.LongType.get()),
          required(4, "time_millis", Types.LongType.get()),
          required(5, "end_lsn", Types.LongType.get()),
          required(6, "commit_time_millis", Types.LongType.get()),
          required(7, "kind", Types.StringType.get()),
          optional(8, "table_id", Types.IntegerType.get()),
          optional(9, "payload", Types.StringType.get()));

  private static final Logger LOG = LoggerFactory.getLogger(MetaFiles.class);

  private static final int POSITION = 0;
  private static final int ORDINAL = 1;
  private static final int EPOCH = 2;
  private static final int TIME = 3;
  private static final int END_LSN = 4;
  private static final int COMMIT_TIME = 5;
  private static final int KIND = 6;
  private static final int TABLE = 7;
  private static final int PAYLOAD = 8;

  private static final Map<Class<?>, String> KINDS =
      Arrays.stream(Operation.class.getAnnotation(JsonSubTypes.class).value())
          .collect(Collectors.toMap(JsonSubTypes.Type::value, JsonSubTypes.Type::name));

  private final Store store;

  public MetaFiles(Store store) {
    this.store = store;
  }

  DataFile writeEntries(List<Entry> entries) {
    List<Record> rows = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry.operations().isEmpty()) {
        rows.add(row(entry, 0, "position"));
      }
      int ordinal = 0;
      for (Operation operation : entry.operations()) {
        Record row = row(entry, ordinal++, Objects.requireNonNull(KINDS.get(operation.getClass())));
        if (operation instanceof Operation.OnTable onTable) {
          row.set(TABLE, onTable.table());
        }
        row.set(PAYLOAD, Json.write(operation));
        rows.add(row);
      }
    }
    return write(false, rows);
  }

  DataFile writeState(LogState state, long time) {
    Entry entry =
        new Entry(
            state.position(), state.epoch(), time, state.endLsn(), state.commitTime(), List.of());
    Record row = row(entry, -1, "state");
    row.set(PAYLOAD, Json.write(state));
    return write(true, List.of(row));
  }

  /** Writes one file with the rows of these, in order, less those before a time. */
  DataFile merge(List<MetaFile> files, long keepFrom) {
    List<Record> rows = new ArrayList<>();
    files.forEach(file -> rows.addAll(rows(file)));
    int start = 0;
    while (start < rows.size() - 1 && number(rows.get(start), TIME) < keepFrom) {
      start++;
    }
    return write(
        false, rows.subList(start - rows.get(start).get(ORDINAL, Integer.class), rows.size()));
  }

  LogState readState(MetaFile file) {
    return Json.read(rows(file).get(0).get(PAYLOAD, String.class), LogState.class);
  }

  public List<Entry> readEntries(MetaFile file, long fromPosition) {
    List<Entry> entries = new ArrayList<>();
    List<Operation> operations = new ArrayList<>();
    List<Record> rows = rows(file);
    for (int i = 0; i < rows.size(); i++) {
      Record row = rows.get(i);
      long position = number(row, POSITION);
      if (position < fromPosition) {
        continue;
      }
      if (row.get(PAYLOAD) instanceof String payload) {
        operations.add(Json.read(payload, Operation.class));
      }
      if (i + 1 == rows.size() || number(rows.get(i + 1), POSITION) != position) {
        entries.add(
            new Entry(
                position,
                number(row, EPOCH),
                number(row, TIME),
                number(row, END_LSN),
                number(row, COMMIT_TIME),
                operations));
        operations.clear();
      }
    }
    return entries;
  }

  private static Record row(Entry entry, int ordinal, String kind) {
    Record row = GenericRecord.create(SCHEMA);
    row.set(POSITION, entry.position());
    row.set(ORDINAL, ordinal);
    row.set(EPOCH, entry.epoch());
    row.set(TIME, entry.time());
    row.set(END_LSN, entry.endLsn());
    row.set(COMMIT_TIME, entry.commitTime());
    row.set(KIND, kind);
    return row;
  }

  private static long number(Record row, int column) {
    return row.get(column, Long.class);
  }

  /** Returns false if the file is gone, or the storage gives other bytes than were written. */
  public boolean isSound(MetaFile file) {
    try {
      return parse(file, fetch(file)).isPresent();
    } catch (NotFoundException e) {
      return false;
    }
  }

  private List<Record> rows(MetaFile file) {
    return parse(file, fetch(file))
        .orElseThrow(
            () ->
                new MirrorException(
                    MirrorException.Kind.PASSING,
                    "The meta log's file %s is damaged. Unless a running job replaces it, restore it from a backup, or start a new log and target."
                        .formatted(store.locate(file.path()))));
  }

  private InputFile fetch(MetaFile file) {
    String location = store.locate(file.path());
    try (InputStream in = store.io().newInputFile(location).newStream()) {
      return new InMemoryInputFile(location, in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Optional<List<Record>> parse(MetaFile file, InputFile bytes) {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> reader =
        Avro.read(bytes).project(SCHEMA).createResolvingReader(PlannedDataReader::create).build()) {
      reader.forEach(rows::add);
    } catch (IOException | RuntimeException e) {
      LOG.debug("Cannot parse {}", file.path(), e);
      return Optional.empty();
    }
    // Avro takes a file that was cut short for a shorter one, and deflate has no checksum.
    boolean sound =
        !rows.isEmpty()
            && number(rows.get(rows.size() - 1), POSITION) == file.last()
            && (file.salt().length() == Layout.RANDOM_LENGTH
                || file.salt().endsWith(checksum(rows)));
    return sound ? Optional.of(rows) : Optional.empty();
  }

  private static String checksum(List<Record> rows) {
    CRC32C checksum = new CRC32C();
    for (Record row : rows) {
      for (int column = 0; column < row.size(); column++) {
        checksum.update((row.get(column) + "\n").getBytes(StandardCharsets.UTF_8));
      }
    }
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  private DataFile write(boolean state, List<Record> rows) {
    Record last = rows.get(rows.size() - 1);
    MetaFile file =
        new MetaFile(
            state,
            number(rows.get(0), POSITION),
            number(last, POSITION),
            Math.max(0, number(last, TIME)),
            Layout.randomName() + checksum(rows));
    String location = store.locate(file.path());
    try {
      FileAppender<Record> appender =
          Avro.write(store.io().newOutputFile(location))
              .schema(SCHEMA)
              .createWriterFunc(DataWriter::create)
              .set(TableProperties.AVRO_COMPRESSION_LEVEL, "1")
              .build();
      try (appender) {
        appender.addAll(rows);
      }
      return DataFiles.builder(PartitionSpec.unpartitioned())
          .withPath(location)
          .withFormat(FileFormat.AVRO)
          .withFileSizeInBytes(appender.length())
          .withMetrics(
              new Metrics(
                  (long) rows.size(),
                  null,
                  null,
                  null,
                  null,
                  bound(file.first()),
                  bound(file.last())))
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<Integer, ByteBuffer> bound(long position) {
    return Map.of(
        SCHEMA.columns().get(POSITION).fieldId(),
        Conversions.toByteBuffer(Types.LongType.get(), position));
  }
}
