package io.icemirror.testkit.contract;

import io.icemirror.core.control.Request;
import io.icemirror.core.control.Requests;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.maintenance.Housekeeper;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.SchemaChange.Kind;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.plan.Losses;
import io.icemirror.core.storage.LogConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real log, written by a test in the place of capture. Each commit is one entry. */
public final class HandLog implements AutoCloseable {
  public static final String SCHEMA = "app";

  private final Lake lake;
  private final Compressor compressor = new Compressor();
  private final List<Operation> pending = new ArrayList<>();
  private final List<HandTable> tables = new ArrayList<>();
  private long commitLsn = 1_000_000;
  private long lsn;

  public HandLog(String mirror, Path folder) {
    this(
        mirror,
        new LogConfig(folder.toString(), Duration.ofMillis(500), Duration.ofDays(7), Map.of()));
  }

  public HandLog(String mirror, LogConfig config) {
    lake = Lake.create(mirror, config);
  }

  public Lake lake() {
    return lake;
  }

  public LogState state() {
    return lake.metaLog().refresh();
  }

  /**
   * Creates an empty table. A column is a name and a {@link ValueType.Kind}, as in "n long", with
   * "key" after those of the key. A column {@code _partition} makes the table partitioned.
   */
  public HandTable create(String name, String... columns) {
    return create(HandShapes.parse(new TableName(SCHEMA, name), columns));
  }

  public HandTable create(TableShape shape) {
    HandTable table = start(tables.size() + 1, shape, Kind.TABLE_CREATED);
    if (shape.partitionColumn().isEmpty()) {
      table.addPart(0);
    }
    return table;
  }

  /** Starts to mirror a table whose rows a snapshot has yet to bring. */
  public HandTable add(String name, String... columns) {
    TableShape shape = HandShapes.parse(new TableName(SCHEMA, name), columns);
    HandTable table = start(tables.size() + 1, shape, Kind.TABLE_ADDED);
    table.wantSnapshot(0, true);
    return table;
  }

  /** Creates a table with rows that the stream does not carry, and so a snapshot has to bring. */
  public HandTable createFilled(String name, String... columns) {
    TableShape shape = HandShapes.parse(new TableName(SCHEMA, name), columns);
    HandTable table = start(tables.size() + 1, shape, Kind.TABLE_CREATED);
    table.wantSnapshot(0, true);
    return table;
  }

  /** Starts the log of a user's table that pipes load. */
  public HandTable pipe(TableName name, String... columns) {
    int id = TableKind.APPENDED.firstId() + tables.size();
    HandTable table = start(id, HandShapes.parse(name, columns), Kind.TABLE_CREATED);
    table.addPart(0);
    return table;
  }

  private HandTable start(int id, TableShape shape, Kind how) {
    HandTable table = new HandTable(this, id, shape);
    tables.add(table);
    log(new Operation.Defined(id, List.of(new SchemaChange(how, "")), shape));
    return table;
  }

  public void log(Operation operation) {
    pending.add(operation);
  }

  /** Appends all that was done since the last commit, and returns its position. */
  public long commit() {
    return commitAged(Duration.ZERO);
  }

  /** Does the same for transactions that the source committed so long ago. */
  public long commitAged(Duration age) {
    tables.forEach(HandTable::flush);
    LogState base = state();
    Entry entry =
        base.next(
            System.currentTimeMillis(),
            commitLsn + 1,
            System.currentTimeMillis() - age.toMillis(),
            pending);
    pending.clear();
    commitLsn += 1_000_000;
    // A later transaction may have made its changes at earlier positions.
    lsn = 0;
    return lake.metaLog().append(base, List.of(entry)).position();
  }

  /** Does the committer's part for the files reported as lost, and returns how many there are. */
  public int giveUpReported() {
    int count = 0;
    for (Requests.Pending request : lake.requests().pending()) {
      if (request.request() instanceof Request.GiveUp giveUp) {
        List<Operation> losses = Losses.current(state(), giveUp.files());
        count += losses.size();
        losses.forEach(this::log);
        commit();
        lake.requests().acknowledge(request.id());
      }
    }
    Losses.snapshotsDue(state()).forEach(this::log);
    commit();
    return count;
  }

  /** Commits what one round of the housekeeper proposes. */
  public void keepHouse() {
    new Housekeeper(lake).work(state()).forEach(this::log);
    commit();
  }

  long commitLsn() {
    return commitLsn;
  }

  long commitTimeMicros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  long nextLsn() {
    return ++lsn;
  }

  Destination destination(int table, long part, TableShape shape) {
    return new Destination(lake, state().epoch(), table, part, shape);
  }

  Compressor compressor() {
    return compressor;
  }

  @Override
  public void close() {
    compressor.close();
    lake.close();
  }
}
