package io.icemirror.core.maintenance;

import io.icemirror.core.log.DamagedFileException;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.LogFileReader;
import io.icemirror.core.log.RowMeta;
import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableShape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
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
    List<Column> columns = new ArrayList<>(shape.columns());
    shape.partitionColumn().ifPresent(columns::remove);
    Integer version = stamp.dataVersion();
    if (version != null) {
      columns.remove(Column.DATA_VERSION);
    }
    Cells[] to = columns.stream().map(column -> writer.column(column.id())).toArray(Cells[]::new);
    try (LogFileReader reader = new LogFileReader(lake, file, stamp.position(), columns)) {
      if (reader.largestGroupBytes() > LARGEST_GROUP_BYTES) {
        return false;
      }
      for (RowMeta row = reader.next(); row != null; row = reader.next()) {
        for (int i = 0; i < to.length; i++) {
          reader.field(i).copyNext(to[i]);
        }
        if (version != null) {
          writer.column(Column.DATA_VERSION.id()).putInt(version);
        }
        row.unfit().forEach(writer::noteUnfit);
        row.unchanged().forEach(writer::noteUnchanged);
        writer.notePosition(row.position());
        writer.endChange(change(row), row.commitLsn(), row.lsn(), row.xid(), row.commitMicros());
      }
      return true;
    }
  }

  private static Change change(RowMeta row) {
    return switch (row.kind()) {
      case INSERT -> Change.INSERT;
      case UPDATE -> Change.UPDATE;
      case DELETE -> Change.DELETE;
      case SNAPSHOT -> throw new IllegalStateException("A change file holds a snapshot's row");
    };
  }
}
