package io.icemirror.core.log;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.maintenance.Housekeeper;
import io.icemirror.core.maintenance.PublishedTable;
import io.icemirror.core.maintenance.Publisher;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.ManualClock;
import io.icemirror.core.runtime.Secret;
import io.icemirror.core.storage.LogConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * A real log with a publisher and a housekeeper, driven as the committer would, on a test's time.
 */
public final class Scene implements AutoCloseable {
  public static final String MIRROR = "shop";
  public static final Duration RETENTION = Duration.ofHours(8);
  public static final int ID = 100;
  public static final int NAME = 102;

  public final Lake lake;
  public final Compressor compressor = new Compressor();
  private final AtomicLong now = new AtomicLong(System.currentTimeMillis());
  private final Clock clock = new ManualClock(now::get);
  public final Publisher publisher;
  public final Housekeeper housekeeper;

  public Scene(LogConfig config) {
    lake = Lake.create(MIRROR, config);
    publisher = new Publisher(lake, clock);
    housekeeper = new Housekeeper(lake, clock);
    append(new Operation.EpochTaken("run"));
  }

  public Scene(Path folder) {
    this(config(folder));
  }

  static LogConfig config(Path folder) {
    return config(folder.toString(), Map.of());
  }

  static LogConfig config(String location, Map<String, String> catalog) {
    Map<String, Secret> secrets = new HashMap<>();
    catalog.forEach((key, value) -> secrets.put(key, Secret.literal(value)));
    return new LogConfig(location, Duration.ofSeconds(1), RETENTION, secrets);
  }

  public static TableShape shape(String table) {
    return TableShape.of(
        new TableName("app", table),
        List.of(
            Column.of(ID, "id", ValueType.of(Kind.LONG)),
            Column.of(NAME, "name", ValueType.of(Kind.STRING))),
        List.of(ID));
  }

  public LogState state() {
    return lake.metaLog().refresh();
  }

  public void pass(Duration time) {
    now.addAndGet(time.toMillis());
  }

  public LogState append(Operation... operations) {
    LogState state = state();
    Entry next = state.next(System.currentTimeMillis(), List.of(operations));
    return lake.metaLog()
        .append(
            state,
            List.of(new Entry(next.position(), next.epoch(), now.get(), 0, 0, next.operations())));
  }

  public void create(int table, TableShape shape) {
    append(
        new Operation.Defined(
            table, List.of(new SchemaChange(SchemaChange.Kind.TABLE_CREATED, "")), shape),
        new Operation.Emptied(table, 0, true));
  }

  public Destination destination(int table) {
    return new Destination(lake, state().epoch(), table, 0, state().table(table).current().shape());
  }

  /** Writes, and does not commit, a file that inserts these ids, each at that LSN. */
  public LogFile write(int table, long... ids) {
    try (LogFileWriter writer = LogFileWriter.ofChanges(destination(table), compressor)) {
      for (long id : ids) {
        writer.column(ID).putLong(id);
        writer.column(NAME).putString("row " + id);
        writer.endChange(Change.INSERT, id, id, id, 0);
      }
      return writer.finish();
    }
  }

  public LogFile insert(int table, long... ids) {
    LogFile file = write(table, ids);
    append(new Operation.Changed(table, file));
    return file;
  }

  /** Commits one file for each id from 1. */
  public List<LogFile> insertEach(int table, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(id -> insert(table, id)).toList();
  }

  public void applied(long pinnedFrom, long pinnedThrough, long held) {
    lake.status()
        .write(
            ApplyStatus.PART,
            new ApplyStatus(
                0, held, held, pinnedFrom, pinnedThrough, held, false, Map.of(), Map.of(), null));
  }

  public void appliedAll() {
    long position = state().position();
    applied(position, position, position);
  }

  /** Runs the housekeeper until it has nothing left to do. */
  public void housekeep() {
    boolean busy = true;
    while (busy) {
      List<Operation> operations = housekeeper.work(state());
      for (Operation operation : operations) {
        if (!Housekeeper.stillValid(state(), operation)) {
          throw new AssertionError("Invalid at once: " + operation);
        }
        append(operation);
      }
      busy = !operations.isEmpty() || housekeeper.pause().toSeconds() < 1;
    }
  }

  /** Publishes, and lets the time pass that readers have for the snapshots that this replaced. */
  public void publishAndRelease() {
    for (int i = 0; i < 3; i++) {
      publisher.publish(state());
      pass(Publisher.READERS_TIME);
    }
  }

  public boolean exists(LogFile file) {
    return lake.store().exists(file.path());
  }

  public BaseTable changeLog(int table) {
    return lake.load(lake.changeLogName(table)).orElseThrow();
  }

  public List<Record> changes(int table) {
    return read(IcebergGenerics.read(changeLog(table)));
  }

  public List<Object> ids(int table) {
    return changes(table).stream().map(row -> row.getField("id")).toList();
  }

  public List<Record> published() {
    return read(IcebergGenerics.read(lake.load(PublishedTable.name(lake)).orElseThrow()));
  }

  public static List<Record> read(IcebergGenerics.ScanBuilder scan) {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> found = scan.build()) {
      found.forEach(rows::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  @Override
  public void close() {
    compressor.close();
    lake.close();
  }
}
