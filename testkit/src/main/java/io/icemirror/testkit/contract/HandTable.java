package io.icemirror.testkit.contract;

import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.SchemaChange.Kind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TableState;
import io.icemirror.core.model.ValueType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source table of a {@link HandLog}. It keeps its rows in a list, which is what a target must end
 * up with. Values are given in the form in which the log stores them: dates as days, and so on.
 */
public final class HandTable {
  /** In an update, stands for a value that the log leaves out. */
  public static final Object UNCHANGED = new Object();

  private static final Column.Widening FINITE = new Column.Widening(false, false);

  /** A value that the log holds as {@code stored}, with a note of the original. */
  public record Unfit(@Nullable Object stored, String original) {}

  /** A part's rows at one moment. */
  public record Copy(long part, long wantedAt, long lsn, List<List<@Nullable Object>> rows) {}

  /** A logged row. Its position is known once it has been compacted. */
  private record Logged(
      Change change, List<@Nullable Object> row, long commitLsn, long lsn, long position) {}

  private final Map<Long, List<Logged>> unflushed = new HashMap<>();
  private final Map<Long, List<Logged>> byFile = new HashMap<>();
  private final HandLog log;
  private final int id;
  private final List<List<@Nullable Object>> rows = new ArrayList<>();
  private final Map<Long, LogFileWriter> writers = new TreeMap<>();
  private TableShape shape;

  HandTable(HandLog log, int id, TableShape shape) {
    this.log = log;
    this.id = id;
    this.shape = shape;
  }

  public static List<@Nullable Object> row(@Nullable Object... values) {
    return Arrays.asList(values);
  }

  public int id() {
    return id;
  }

  public TableShape shape() {
    return shape;
  }

  public TableName name() {
    return shape.target();
  }

  public List<List<@Nullable Object>> rows() {
    return rows.stream().<List<@Nullable Object>>map(ArrayList::new).toList();
  }

  public HandTable insert(@Nullable Object... values) {
    write(Change.INSERT, row(values), log.nextLsn());
    rows.add(new ArrayList<>(row(values)));
    return this;
  }

  /** Adds a row that only a snapshot will show. */
  public HandTable insertUnseen(@Nullable Object... values) {
    rows.add(new ArrayList<>(row(values)));
    return this;
  }

  /** Deletes the first row that starts with these values. */
  public HandTable delete(@Nullable Object... start) {
    write(Change.DELETE, identity(take(row(start))), log.nextLsn());
    return this;
  }

  /** Replaces the first row that starts with the given values. */
  public HandTable update(List<@Nullable Object> start, @Nullable Object... values) {
    List<@Nullable Object> old = take(start);
    long lsn = log.nextLsn();
    write(Change.DELETE, identity(old), lsn);
    write(Change.UPDATE, row(values), lsn);
    for (int i = 0; i < values.length; i++) {
      old.set(i, values[i] == UNCHANGED ? old.get(i) : values[i]);
    }
    rows.add(old);
    return this;
  }

  public void addPart(long part) {
    log(new Operation.Emptied(id, part, true));
  }

  public void truncate(long part) {
    log(new Operation.Emptied(id, part, false));
    rows.removeIf(row -> partOf(row) == part);
  }

  public void removePart(long part) {
    log(new Operation.PartRemoved(id, part));
    rows.removeIf(row -> partOf(row) == part);
  }

  public void wantSnapshot(long part, boolean invalid) {
    log(new Operation.SnapshotWanted(id, part, invalid, "a test wants it"));
  }

  /** Commits, and reads a part whose snapshot is wanted. */
  public Copy copy(long part) {
    log.commit();
    TableState.Part wanted = log.state().table(id).current().parts().get(part);
    return new Copy(
        part,
        Objects.requireNonNull(wanted).wantedAt(),
        log.commitLsn(),
        rows().stream().filter(row -> partOf(row) == part).toList());
  }

  /** Logs a copy as a snapshot. The columns must be as they were. */
  public void finish(Copy copy) {
    List<LogFile> files = new ArrayList<>();
    if (!copy.rows().isEmpty()) {
      try (LogFileWriter writer =
          LogFileWriter.ofSnapshot(
              log.destination(id, copy.part(), shape), log.compressor(), copy.lsn(), 0)) {
        for (List<@Nullable Object> row : copy.rows()) {
          put(writer, row);
          writer.endSnapshotRow();
        }
        files.add(writer.finish());
      }
    }
    log(new Operation.SnapshotDone(id, copy.part(), copy.wantedAt(), copy.lsn(), files));
  }

  public void snapshot(long part) {
    finish(copy(part));
  }

  public void addColumn(String name, String kind, @Nullable Object initial) {
    define(Kind.COLUMN_ADDED, HandShapes.added(shape, name, kind, initial));
    rows.forEach(row -> row.add(initial));
  }

  public void renameColumn(int index, String name) {
    define(Kind.COLUMN_RENAMED, HandShapes.renamed(shape, index, name));
  }

  public void dropColumn(int index) {
    define(Kind.COLUMN_DROPPED, HandShapes.dropped(shape, index));
    rows.forEach(row -> row.remove(index));
  }

  /** Changes a column's type by a lossless cast. */
  public void widenColumn(int index, String kind) {
    define(Kind.COLUMN_RETYPED, HandShapes.retyped(shape, index, kind, true));
  }

  /** Gives a decimal column another scale, as capture does for a value that does not fit. */
  public void rescale(int index, String kind) {
    define(Kind.COLUMN_WIDENED, HandShapes.widened(shape, index, kind, FINITE));
  }

  /** Makes a column text for the same reason. {@code text} gives that of each value but null. */
  public void widenToText(int index, Function<Object, String> text) {
    widenToText(index, FINITE, text);
  }

  public void widenToText(int index, Column.Widening ends, Function<Object, String> text) {
    define(Kind.COLUMN_WIDENED, HandShapes.widened(shape, index, "string", ends));
    rows.forEach(row -> row.set(index, Optional.ofNullable(row.get(index)).map(text).orElse(null)));
  }

  /** Changes a column's type and values, which only a snapshot of every part can show. */
  public void rewriteColumn(int index, String kind, UnaryOperator<@Nullable Object> using) {
    define(Kind.COLUMN_RETYPED, HandShapes.retyped(shape, index, kind, false));
    rows.forEach(row -> row.set(index, using.apply(row.get(index))));
  }

  /** Makes the columns at these places the key. */
  public void setKey(boolean wholeRows, Integer... indexes) {
    List<Integer> key = Stream.of(indexes).map(index -> shape.columns().get(index).id()).toList();
    define(
        Kind.KEY_CHANGED, HandShapes.next(shape, shape.columns(), shape.retired(), key, wholeRows));
  }

  public void rename(String schema, String table) {
    define(Kind.TABLE_RENAMED, shape.withTarget(new TableName(schema, table)));
  }

  /** Replaces all comments. Those on columns are given in the columns' order, null for none. */
  public void comment(@Nullable String onTable, @Nullable String... onColumns) {
    Map<Integer, String> bySlot = new HashMap<>();
    for (int i = 0; i < onColumns.length; i++) {
      String text = onColumns[i];
      if (text != null) {
        bySlot.put(shape.columns().get(i).slot(), text);
      }
    }
    define(
        Kind.COMMENTS_CHANGED,
        shape.withTarget(name()).withComments(new Comments(onTable, bySlot)));
  }

  public void end(boolean dropped) {
    log(Operation.Ended.of(id, dropped));
  }

  /** Commits, and gives up all history so far. */
  public void expire() {
    log.log(new Operation.Expired(id, log.commit()));
    log.commit();
  }

  /** Commits, and merges a part's change files since the table's last other operation. */
  public void compact(long part) {
    log.commit();
    List<TableLog.Event> run = new ArrayList<>();
    for (TableLog.Event event : log.state().table(id).events()) {
      if (!(event.operation() instanceof Operation.Changed changed)) {
        run.clear();
      } else if (changed.file().part() == part) {
        run.add(event);
      }
    }
    if (run.size() < 2) {
      return;
    }
    List<Logged> merged = new ArrayList<>();
    LogFileWriter writer =
        LogFileWriter.ofChanges(log.destination(id, part, shape), log.compressor());
    for (TableLog.Event event : run) {
      for (Logged old : Objects.requireNonNull(byFile.get(event.files().get(0).id()))) {
        long position = old.position() > 0 ? old.position() : event.position();
        merged.add(new Logged(old.change(), old.row(), old.commitLsn(), old.lsn(), position));
        put(writer, old.row());
        writer.notePosition(position);
        writer.endChange(old.change(), old.commitLsn(), old.lsn(), 7, 0);
      }
    }
    LogFile file = writer.finish();
    byFile.put(file.id(), merged);
    log(
        new Operation.Compacted(
            id,
            run.stream().map(event -> event.files().get(0).id()).toList(),
            new LogFile(
                file.id(),
                file.path(),
                part,
                file.shapeVersion(),
                file.rows(),
                file.deletes(),
                file.bytes(),
                file.firstCommitLsn(),
                file.lastCommitLsn(),
                file.unfit(),
                file.unchanged(),
                merged.get(0).position(),
                file.crc32c(),
                file.plainBytes())));
    log.commit();
  }

  private void define(Kind kind, TableShape next) {
    log(new Operation.Defined(id, List.of(new SchemaChange(kind, "")), next));
    shape = next;
  }

  private void log(Operation operation) {
    flush();
    log.log(operation);
  }

  void flush() {
    writers.forEach(
        (part, writer) -> {
          LogFile file = writer.finish();
          byFile.put(file.id(), unflushed.remove(part));
          log.log(new Operation.Changed(id, file));
        });
    writers.clear();
  }

  private List<@Nullable Object> take(List<@Nullable Object> start) {
    for (int i = 0; i < rows.size(); i++) {
      if (rows.get(i).subList(0, start.size()).equals(start)) {
        return rows.remove(i);
      }
    }
    throw new IllegalArgumentException("No row starts with " + start);
  }

  private List<@Nullable Object> identity(List<@Nullable Object> row) {
    List<@Nullable Object> known = new ArrayList<>(row);
    for (int i = 0; i < row.size() && !shape.wholeRows(); i++) {
      known.set(i, shape.key().contains(shape.columns().get(i).id()) ? row.get(i) : null);
    }
    return known;
  }

  private long partOf(List<@Nullable Object> row) {
    return shape
        .partitionColumn()
        .map(column -> ((Number) row.get(shape.columns().indexOf(column))).longValue())
        .orElse(0L);
  }

  private void write(Change change, List<@Nullable Object> row, long lsn) {
    LogFileWriter writer =
        writers.computeIfAbsent(
            partOf(row),
            part -> LogFileWriter.ofChanges(log.destination(id, part, shape), log.compressor()));
    put(writer, row);
    writer.endChange(change, log.commitLsn(), lsn, 7, log.commitTimeMicros());
    unflushed
        .computeIfAbsent(partOf(row), part -> new ArrayList<>())
        .add(new Logged(change, new ArrayList<>(row), log.commitLsn(), lsn, 0));
  }

  private void put(LogFileWriter writer, List<@Nullable Object> row) {
    for (int i = 0; i < row.size(); i++) {
      Column column = shape.columns().get(i);
      Object value = row.get(i);
      if (value == UNCHANGED) {
        writer.noteUnchanged(column.id());
        value = null;
      } else if (value instanceof Unfit unfit) {
        writer.noteUnfit(column.name(), unfit.original());
        value = unfit.stored();
      }
      if (column.sourceName() != null) {
        put(writer.column(column.id()), column.type(), value);
      }
    }
  }

  private static void put(Cells cells, ValueType type, @Nullable Object value) {
    if (value == null) {
      cells.putNull();
    } else if (value instanceof List<?> elements) {
      cells.beginList();
      elements.forEach(element -> put(cells, type.element(), element));
      cells.endList();
    } else {
      switch (type.kind()) {
        case BOOLEAN -> cells.putBoolean((Boolean) value);
        case SMALLINT, INT, DATE -> cells.putInt(((Number) value).intValue());
        case LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> cells.putLong(((Number) value).longValue());
        case FLOAT -> cells.putFloat(((Number) value).floatValue());
        case DOUBLE -> cells.putDouble(((Number) value).doubleValue());
        case DECIMAL ->
            cells.putUnscaled(
                new BigDecimal(value.toString()).setScale(type.scale()).unscaledValue());
        case STRING, INTERVAL, UUID, JSON, JSONB, BINARY -> cells.putString((String) value);
      }
    }
  }
}
