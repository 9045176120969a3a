package io.icemirror.core.maintenance;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.log.Damage;
import io.icemirror.core.log.DamagedFileException;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.ParquetInput;
import io.icemirror.core.log.RowCursor;
import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.storage.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/** Copies the rows of several change files into one, a row group at a time. Thread-safe. */
final class FileMerger {
  /** A larger row group holds a huge value, which is not worth the heap that copying it takes. */
  private static final long LARGEST_GROUP_BYTES = 32 << 20;

  /** What the meta log knows of a file, and the merged file must say in each of its rows. */
  private record Stamp(long position, @Nullable Integer dataVersion) {}

  private final Lake lake;
  private final Set<Long> bulky = ConcurrentHashMap.newKeySet();

  FileMerger(Lake lake) {
    this.lake = lake;
  }

  /** Returns whether a merge has found that the file must stay as it is. */
  boolean isBulky(LogFile file) {
    return bulky.contains(file.id());
  }

  /**
   * Writes the merged file durably; empty if one of the files turns out to be bulky.
   *
   * @throws DamagedFileException rather than give damaged rows a new checksum
   */
  Optional<Operation.Merged> merge(TableLog log, List<Event> events, long epoch) {
    TableShape shape = shape(log, Compaction.file(events.get(0)).shapeVersion());
    return write(log.id(), shape, events, Map.of(), epoch)
        .map(file -> new Operation.Compacted(log.id(), ids(events), file));
  }

  /** Does the same for files that truncates lie between. */
  Optional<Operation.Merged> mergeReloads(TableLog log, List<Event> events, long epoch) {
    LogFile first = Compaction.file(events.get(0));
    Map<Long, Integer> versions = new HashMap<>();
    int version = 0;
    for (Event event : log.events()) {
      if (event.operation() instanceof Operation.Emptied emptied
          && emptied.part() == first.part()) {
        version = event.dataVersion();
      } else if (event.operation() instanceof Operation.Changed changed) {
        versions.put(changed.file().id(), version);
      }
    }
    TableShape shape = withDataVersion(shape(log, first.shapeVersion()));
    return write(log.id(), shape, events, versions, epoch)
        .map(file -> new Operation.Reloads(log.id(), ids(events), file));
  }

  private static List<Long> ids(List<Event> events) {
    return events.stream().map(event -> Compaction.file(event).id()).toList();
  }

  private static TableShape withDataVersion(TableShape shape) {
    return new TableShape(
        shape.version(),
        shape.source(),
        shape.target(),
        Stream.concat(shape.columns().stream(), Stream.of(Column.DATA_VERSION)).toList(),
        shape.retired(),
        shape.key(),
        shape.keySince(),
        shape.wholeRows(),
        shape.lastFieldId(),
        shape.notes());
  }

  /** Adds the {@code versions} to the rows of the files with those ids. */
  private Optional<LogFile> write(
      int table, TableShape shape, List<Event> events, Map<Long, Integer> versions, long epoch) {
    List<LogFile> files = events.stream().map(Compaction::file).toList();
    Destination destination = new Destination(lake, epoch, table, files.get(0).part(), shape);
    LogFile merged;
    try (Compressor compressor = new Compressor();
        LogFileWriter writer = LogFileWriter.ofChanges(destination, compressor)) {
      for (Event event : events) {
        LogFile file = Compaction.file(event);
        Damage.require(lake, file);
        if (!copy(file, new Stamp(event.position(), versions.get(file.id())), shape, writer)) {
          bulky.add(file.id());
          return Optional.empty();
        }
      }
      long expected = files.stream().mapToLong(LogFile::rows).sum();
      if (writer.rows() != expected) {
        throw new IllegalStateException(
            "The files hold %d rows, not %d".formatted(writer.rows(), expected));
      }
      merged = writer.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(
        new LogFile(
            merged.id(),
            merged.path(),
            merged.part(),
            merged.shapeVersion(),
            merged.rows(),
            merged.deletes(),
            merged.bytes(),
            merged.firstCommitLsn(),
            merged.lastCommitLsn(),
            files.stream().mapToLong(LogFile::unfit).sum(),
            files.stream().flatMap(file -> file.unchanged().stream()).distinct().sorted().toList(),
            events.get(0).firstPosition(),
            merged.crc32c(),
            merged.plainBytes()));
  }

  private static TableShape shape(TableLog log, int version) {
    for (Event event : log.events()) {
      if (event.operation() instanceof Operation.Defined defined
          && defined.shape().version() == version) {
        return defined.shape();
      }
    }
    throw new IllegalStateException("Table %d has no shape %d".formatted(log.id(), version));
  }

  private boolean copy(LogFile file, Stamp stamp, TableShape shape, LogFileWriter writer)
      throws IOException {
    try (ParquetFileReader reader =
        ParquetInput.open(lake.io(), lake.locate(file.path()), file.bytes())) {
      if (reader.getRowGroups().stream()
          .anyMatch(group -> group.getTotalByteSize() > LARGEST_GROUP_BYTES)) {
        return false;
      }
      Map<String, ColumnDescriptor> columns = new HashMap<>();
      reader
          .getFileMetaData()
          .getSchema()
          .getColumns()
          .forEach(each -> columns.put(each.getPath()[0], each));
      for (int i = 0; i < reader.getRowGroups().size(); i++) {
        try (PageReadStore group = reader.readNextRowGroup()) {
          copyGroup(
              name -> new RowCursor(group, Objects.requireNonNull(columns.get(name), name)),
              group.getRowCount(),
              stamp,
              shape,
              writer);
        }
      }
      return true;
    }
  }

  private static void copyGroup(
      Function<String, RowCursor> open,
      long rows,
      Stamp stamp,
      TableShape shape,
      LogFileWriter writer) {
    RowCursor commitLsns = open.apply(MetaColumn.COMMIT_LSN.columnName());
    RowCursor lsns = open.apply(MetaColumn.LSN.columnName());
    RowCursor xids = open.apply(MetaColumn.XID.columnName());
    RowCursor times = open.apply(MetaColumn.COMMIT_TIME.columnName());
    RowCursor types = open.apply(MetaColumn.CHANGE_TYPE.columnName());
    RowCursor updates = open.apply(MetaColumn.IS_UPDATE.columnName());
    RowCursor unfit = open.apply(MetaColumn.UNFIT.columnName());
    RowCursor unchanged = open.apply(MetaColumn.UNCHANGED.columnName());
    RowCursor positions = open.apply(MetaColumn.POSITION.columnName());
    List<Column> columns = new ArrayList<>(shape.columns());
    shape.partitionColumn().ifPresent(columns::remove);
    Integer version = stamp.dataVersion();
    if (version != null) {
      columns.remove(Column.DATA_VERSION);
    }
    RowCursor[] from =
        columns.stream().map(Column::physicalName).map(open).toArray(RowCursor[]::new);
    Cells[] to = columns.stream().map(column -> writer.column(column.id())).toArray(Cells[]::new);
    for (long row = 0; row < rows; row++) {
      for (int i = 0; i < from.length; i++) {
        from[i].copyNext(to[i]);
      }
      if (version != null) {
        writer.column(Column.DATA_VERSION.id()).putInt(version);
      }
      copyNotes(unfit.nextString(), unchanged.nextString(), writer);
      writer.notePosition(positions.nextLong(stamp.position()));
      boolean update = updates.nextBoolean();
      Change change =
          "D".equals(types.nextString()) ? Change.DELETE : update ? Change.UPDATE : Change.INSERT;
      writer.endChange(
          change, commitLsns.nextLong(0), lsns.nextLong(0), xids.nextLong(-1), times.nextLong(0));
    }
  }

  private static void copyNotes(
      @Nullable String unfit, @Nullable String unchanged, LogFileWriter writer) {
    if (unfit != null) {
      Json.read(unfit, JsonNode.class)
          .properties()
          .forEach(each -> writer.noteUnfit(each.getKey(), each.getValue().asText()));
    }
    if (unchanged != null) {
      Arrays.stream(unchanged.split(","))
          .filter(field -> !field.isEmpty())
          .forEach(field -> writer.noteUnchanged(Integer.parseInt(field)));
    }
  }
}
