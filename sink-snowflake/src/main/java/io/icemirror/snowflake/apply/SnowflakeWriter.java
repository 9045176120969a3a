package io.icemirror.snowflake.apply;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.ApplyPlan;
import io.icemirror.core.plan.Delta;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.plan.TableStep;
import io.icemirror.core.plan.ViewPlan;
import io.icemirror.snowflake.connect.Inventory;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.OwnObjects;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.dialect.SnowflakeDialect;
import io.icemirror.snowflake.transport.IcebergTransport;
import io.icemirror.snowflake.transport.SliceTable;
import io.icemirror.snowflake.transport.SliceTable.Shown;
import io.icemirror.snowflake.transport.StageTransport;
import io.icemirror.snowflake.transport.Transport;
import io.icemirror.targetsql.apply.PositionRow;
import io.icemirror.targetsql.apply.Revision;
import io.icemirror.targetsql.apply.SqlSink;
import io.icemirror.targetsql.apply.TableWork;
import io.icemirror.targetsql.rows.LogSql;
import io.icemirror.targetsql.rows.RowSql;
import io.icemirror.targetsql.rows.RowStatements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the statements of applies. It remembers what it has read and written, so that an apply
 * asks Snowflake only about the tables that change.
 */
final class SnowflakeWriter {
  private final SinkSettings config;
  private final SnowflakeDialect dialect;
  private final Supplier<SnowflakeConnection> connection;
  private final Inventory inventory;
  private final Supplier<PositionRow> position;
  private final SliceTable slices;
  private final Transport transport;
  private final LogSql logSql;
  private final ViewDefinitions definitions;

  /** Reads which files the views show, and creates that table if it is missing. */
  SnowflakeWriter(
      SinkSettings config,
      SnowflakeDialect dialect,
      Supplier<SnowflakeConnection> connection,
      Supplier<PositionRow> position,
      Inventory inventory) {
    this.config = config;
    this.dialect = dialect;
    this.connection = connection;
    this.inventory = inventory;
    this.position = position;
    OwnObjects own = dialect.own();
    this.slices = new SliceTable(connection, own, inventory);
    this.transport =
        config.iceberg() == null
            ? new StageTransport(connection, own, inventory)
            : new IcebergTransport(connection, config.iceberg(), own, inventory, slices);
    this.logSql = new LogSql(dialect, this::select);
    this.definitions =
        new ViewDefinitions(dialect, logSql, transport, inventory, config.secureViews());
  }

  boolean hasViews(AppliedTable table) {
    return hasLog(table.id()) && definitions.areCurrent(table.id(), table.shape());
  }

  /** Removes what failed applies, and tables that somebody has dropped, left behind. */
  void sweep(LogState log, Revision revision, Set<Integer> recorded) {
    inventory.names(dialect.own().schema()).stream()
        .filter(name -> OwnObjects.holdsLogOf(name, id -> !recorded.contains(id)))
        .forEach(inventory::drop);
    for (TableLog table : log.tables().values()) {
      TableName hidden =
          new TableName(
              Quoting.fold(table.current().shape().target().schema()), OwnObjects.NEW + table.id());
      if (table.kind() == TableKind.MIRRORED && inventory.hasTable(hidden)) {
        inventory.drop(hidden);
      }
    }
    Map<Integer, Set<Shown>> gone = new HashMap<>();
    slices.tables().stream().filter(id -> !hasLog(id)).forEach(id -> gone.put(id, Set.of()));
    if (!gone.isEmpty()) {
      position.get().fenced(revision, () -> slices.write(gone));
    }
  }

  /** Runs the expand phase, and returns the other two. */
  SqlSink.Write prepare(
      Lake lake, LogState log, Revision revision, ApplyPlan plan, ViewPlan views) {
    // The lock cannot fence DDL, but a job that has already been superseded stops here.
    position.get().hold(revision);
    Set<Integer> ended = new TreeSet<>();
    plan.removals().forEach(removal -> ended.add(removal.table().id()));
    List<TableStep> steps = Stream.concat(plan.appends().stream(), plan.steps().stream()).toList();
    Reshaping reshaping = new Reshaping(config.tables(), dialect, inventory, plan);
    reshaping.expand(connection.get());
    List<Transport.Need> needs = needs(log, steps, views);
    transport.prepare(lake, log, needs, work -> position.get().fenced(revision, work));
    define(views, table -> !reshaping.reshapes(table));
    Map<TableStep, List<String>> writes = new LinkedHashMap<>();
    for (TableStep step : steps) {
      TableWork.on(step.after(), () -> writes.put(step, prepareWrites(step, reshaping)));
    }
    swapColumns(reshaping, revision, views);
    ContractPhase contract = reshaping.contract();

    // A view with its old definition cannot read rows of a new shape, so $live stays with the
    // tables, all of them, until the contract is done.
    Map<Integer, Set<Shown>> atCommit = slicesOf(views, !reshaping.outdatesViews());
    ended.forEach(table -> atCommit.put(table, Set.of()));
    return new SqlSink.Write(
        SnowflakeOwnTables.assignment(contract),
        () -> {
          needs.forEach(n -> TableWork.on(n.table(), n.shape(), () -> transport.load(n)));
          writes.forEach(
              (step, sql) ->
                  TableWork.on(step.after(), () -> sql.forEach(connection.get()::execute)));
          slices.write(atCommit);
          needs.forEach(transport::release);
        },
        () -> finish(revision.next(), reshaping, contract, views, atCommit));
  }

  private void finish(
      Revision revision,
      Reshaping reshaping,
      ContractPhase contract,
      ViewPlan views,
      Map<Integer, Set<Shown>> atCommit) {
    contract.finish(connection.get(), false, rest -> recordUnfinished(revision, rest));
    if (!contract.isEmpty()) {
      inventory.forget(reshaping.schemas());
    }
    define(views, reshaping::reshapes);
    Map<Integer, Set<Shown>> finished = slicesOf(views, true);
    if (!atCommit.entrySet().containsAll(finished.entrySet())) {
      position.get().fenced(revision, () -> slices.write(finished));
    }
  }

  private void recordUnfinished(Revision revision, ContractPhase ddl) {
    position.get().update(revision, SnowflakeOwnTables.assignment(ddl));
  }

  /** The commit replaces the recorded undoing. Without one, the next claim runs it. */
  private void swapColumns(Reshaping reshaping, Revision revision, ViewPlan views) {
    Map<Integer, ColumnSwaps> all = reshaping.swaps();
    if (all.isEmpty()) {
      return;
    }
    position
        .get()
        .fenced(
            revision,
            () -> {
              all.forEach(
                  (table, swaps) ->
                      TableWork.on(
                          table,
                          swaps.swapped(),
                          () -> connection.get().execute(swaps.backfill())));
              recordUnfinished(revision, reshaping.undoing());
            });
    all.forEach(
        (table, swaps) -> {
          TableWork.on(table, swaps.swapped(), () -> swaps.swap(connection.get()));
          List<ViewPlan.Views> meanwhile =
              views.tables().stream()
                  .filter(view -> view.table() == table)
                  .map(
                      view ->
                          new ViewPlan.Views(table, swaps.swapped(), Delta.NONE, view.history()))
                  .toList();
          define(new ViewPlan(views.position(), meanwhile), any -> true);
        });
  }

  /** Creates the step's scratch tables, and returns its DML. */
  private List<String> prepareWrites(TableStep step, Reshaping reshaping) {
    if (step.after().kind() == TableKind.APPENDED) {
      return new RowSql(logSql)
          .append(step.id(), Quoting.name(step.after().name()), step.after().shape(), step.delta());
    }
    RowStatements statements =
        new RowSql(logSql)
            .write(
                step.id(),
                Quoting.name(reshaping.relation(step)),
                reshaping.workingShape(step),
                step.delta(),
                step.before() == null);
    statements.prepare().forEach(connection.get()::execute);
    return Stream.concat(reshaping.backfill(step).stream(), statements.write().stream()).toList();
  }

  private List<Transport.Need> needs(LogState log, List<TableStep> all, ViewPlan views) {
    Map<Integer, TableStep> steps = new TreeMap<>();
    all.forEach(step -> steps.put(step.id(), step));
    Map<Integer, Set<Shown>> wanted = slicesOf(views, true);
    List<Transport.Need> needs = new ArrayList<>();
    for (ViewPlan.Views view : views.tables()) {
      int id = view.table();
      TableStep step = steps.remove(id);
      boolean unchanged = step == null && hasLog(id) && slices.of(id).equals(wanted.get(id));
      if (!unchanged && log.tables().containsKey(id)) {
        List<Slice> read = new ArrayList<>(view.history());
        read.addAll(view.pending().changes());
        Set<Long> kept = read.stream().map(slice -> slice.file().id()).collect(Collectors.toSet());
        read.addAll(step == null ? List.of() : step.delta().slices());
        needs.add(
            new Transport.Need(id, view.shape(), filesOf(read), kept, view.hasVersionsInRows()));
      }
    }
    for (TableStep step : steps.values()) {
      List<LogFile> files = filesOf(step.delta().slices());
      needs.add(
          new Transport.Need(
              step.id(), step.after().shape(), files, slices.filesOf(step.id()), false));
    }
    return needs;
  }

  private void define(ViewPlan views, Predicate<Integer> tables) {
    for (ViewPlan.Views view : views.tables()) {
      if (tables.test(view.table()) && hasLog(view.table())) {
        TableWork.on(view.table(), view.shape(), () -> definitions.define(view));
      }
    }
  }

  /** The range of LSNs lets Snowflake skip the older rows of a log, which file ids would not. */
  private String select(int table, List<Column> fields, List<LogFile> files) {
    StringJoiner items = new StringJoiner(", ");
    for (Transport.LogColumn column : Transport.columns(fields)) {
      String name = Quoting.name(column.name());
      String value = dialect.fromLog(name, column.type());
      items.add(value.equals(name) ? name : value + " AS " + name);
    }
    return "SELECT %s FROM %s WHERE _FILE IN %s AND _COMMIT_LSN BETWEEN %d AND %d"
        .formatted(
            items,
            Quoting.name(transport.relation(table)),
            Quoting.numbers(files.stream().map(LogFile::id).toList()),
            files.stream().mapToLong(LogFile::firstCommitLsn).min().orElseThrow(),
            files.stream().mapToLong(LogFile::lastCommitLsn).max().orElseThrow());
  }

  private boolean hasLog(int table) {
    return inventory.find(transport.relation(table)).isPresent();
  }

  private static Map<Integer, Set<Shown>> slicesOf(ViewPlan views, boolean withPending) {
    Map<Integer, Set<Shown>> slices = new TreeMap<>();
    for (ViewPlan.Views view : views.tables()) {
      List<Slice> pending = withPending ? view.pending().changes() : List.of();
      slices.put(view.table(), SliceTable.of(view.table(), view.history(), pending));
    }
    return slices;
  }

  private static List<LogFile> filesOf(List<Slice> slices) {
    return slices.stream().map(Slice::file).distinct().toList();
  }
}
