package io.icemirror.e2e.bench;

import io.icemirror.core.apply.Applier;
import io.icemirror.core.control.Request;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.maintenance.Housekeeper;
import io.icemirror.core.maintenance.Publisher;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TableState;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.result.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.targetsql.SqlTargetFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A real log, publisher, housekeeper and applier on one thread, fed with made-up batches. Time
 * passes by one batch interval with each batch, so that days take minutes.
 */
public final class SyntheticMirror implements AutoCloseable {
  public static final String NAME = "synthetic";
  public static final int TABLES = 4;
  public static final int ROWS = 1000;

  /** Each batch adds one to {@code amount} in so many rows of each table. */
  public static final int UPDATES = 10;

  private static final int ID = 100;
  private static final int AMOUNT = 102;

  private final Lake lake;
  private final String run = UUID.randomUUID().toString();
  private final SqlTargetFactory target;
  private final Compressor compressor = new Compressor();
  private final Publisher publisher;
  private final Housekeeper housekeeper;
  private final Applier applier;
  private long now;
  private long batches;
  private LogState state;

  /** Starts as a job does: opens the log, takes the epoch, and goes on where the log ends. */
  public SyntheticMirror(LogConfig config, SqlTargetFactory target, long startMillis) {
    this.lake = Lake.create(NAME, config);
    this.target = target;
    this.now = startMillis;
    Clock time =
        new Clock() {
          @Override
          public long millis() {
            return now;
          }

          @Override
          public long nanos() {
            return SYSTEM.nanos();
          }

          @Override
          public void sleep(Duration length) throws InterruptedException {
            SYSTEM.sleep(length);
          }
        };
    this.publisher = new Publisher(lake, time);
    this.housekeeper = new Housekeeper(lake, time);
    this.applier = new Applier(lake, NAME, run, target);
    this.state = lake.metaLog().refresh();
    this.batches = state.endLsn();
    append(List.of(new Operation.EpochTaken(run)));
    if (state.tables().isEmpty()) {
      createTables();
    }
  }

  public Lake lake() {
    return lake;
  }

  public long batches() {
    return batches;
  }

  public long now() {
    return now;
  }

  private void createTables() {
    List<Operation> definitions = new ArrayList<>();
    for (int table = 1; table <= TABLES; table++) {
      TableShape shape =
          TableShape.of(
              new TableName("app", "t" + table),
              List.of(
                  Column.of(ID, "id", ValueType.of(Kind.LONG)),
                  Column.of(AMOUNT, "amount", ValueType.of(Kind.LONG))),
              List.of(ID));
      definitions.add(
          new Operation.Defined(
              table, List.of(new SchemaChange(SchemaChange.Kind.TABLE_CREATED, "")), shape));
      definitions.add(new Operation.Emptied(table, 0, true));
    }
    append(definitions);
    append(
        files(
            writer -> {
              for (long id = 0; id < ROWS; id++) {
                row(writer, Change.INSERT, 0, id, 0);
              }
            }));
  }

  /** Commits one batch, and returns how long the meta log's append took. */
  public Duration batch() {
    long first = batches * UPDATES;
    List<Operation> files =
        files(
            writer -> {
              for (long update = first; update < first + UPDATES; update++) {
                row(writer, Change.DELETE, batches + 1, update % ROWS, update / ROWS);
                row(writer, Change.UPDATE, batches + 1, update % ROWS, update / ROWS + 1);
              }
            });
    long start = System.nanoTime();
    append(batches + 1, files);
    batches++;
    pass(lake.config().batchInterval());
    return Duration.ofNanos(System.nanoTime() - start);
  }

  public void pass(Duration time) {
    now += time.toMillis();
  }

  private List<Operation> files(Consumer<LogFileWriter> rows) {
    List<Operation> files = new ArrayList<>();
    for (TableState table : state.mirroredTables()) {
      Destination destination = new Destination(lake, state.epoch(), table.id(), 0, table.shape());
      try (LogFileWriter writer = LogFileWriter.ofChanges(destination, compressor)) {
        rows.accept(writer);
        files.add(new Operation.Changed(table.id(), writer.finish()));
      }
    }
    return files;
  }

  private void row(LogFileWriter writer, Change change, long commitLsn, long id, long amount) {
    writer.column(ID).putLong(id);
    writer.column(AMOUNT).putLong(amount);
    writer.endChange(change, commitLsn, id, commitLsn, now * 1000);
  }

  private void append(List<Operation> operations) {
    append(batches, operations);
  }

  private void append(long endLsn, List<Operation> operations) {
    Entry next = state.next(System.currentTimeMillis(), operations);
    state =
        lake.metaLog()
            .append(
                state,
                List.of(new Entry(next.position(), next.epoch(), now, endLsn, now, operations)));
  }

  public void publish() {
    publisher.publish(state);
  }

  /** Runs one round of the publisher and one of the housekeeper. */
  public void keepHouse() {
    publish();
    List<Operation> operations = housekeeper.work(state);
    if (!operations.isEmpty()) {
      append(operations);
    }
  }

  /** Brings the target tables up to date. */
  public void apply() throws InterruptedException {
    String request = lake.requests().submit(new Request.Apply(state.position()));
    while (lake.requests().isPending(request) || applier.status().applied() < state.position()) {
      round();
    }
  }

  /** Brings the {@code $live} views up to date. */
  public void refresh() throws InterruptedException {
    while (applier.status().live() < state.position()) {
      round();
    }
  }

  private void round() throws InterruptedException {
    applier.round();
    if (!applier.status().troubled().isEmpty()) {
      throw new IllegalStateException("Cannot apply: " + applier.status().troubled());
    }
  }

  /** Runs a query for one number on the target, several times in one session. */
  public List<Answer> query(String sql, int times) throws InterruptedException {
    List<Answer> answers = new ArrayList<>();
    try (SqlTarget opened = target.create(NAME, lake.config(), lake.clock());
        SqlSession session = opened.openSql()) {
      for (int i = 0; i < times; i++) {
        long start = System.nanoTime();
        session.execute(
            new SqlText(sql, 1, 1),
            new RowSink() {
              @Override
              public void begin(List<Field> fields) {}

              @Override
              public void row(List<@Nullable Object> values) {
                answers.add(
                    new Answer(
                        Long.parseLong(String.valueOf(values.get(0))),
                        Duration.ofNanos(System.nanoTime() - start)));
              }

              @Override
              public void end() {}
            });
      }
    }
    return answers;
  }

  /** A query's result, and how long it took. */
  public record Answer(long value, Duration time) {}

  @Override
  public void close() {
    applier.close();
    compressor.close();
    lake.close();
  }
}
