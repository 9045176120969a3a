package io.icemirror.snowflake;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.Faults;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.ApplyPlan;
import io.icemirror.core.plan.Delta;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.plan.TableStep;
import io.icemirror.core.plan.TargetState;
import io.icemirror.core.plan.ViewPlan;
import io.icemirror.core.sql.LogSql;
import io.icemirror.core.sql.RowSql;
import io.icemirror.core.sql.RowStatements;
import io.icemirror.snowflake.SliceTable.Shown;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A claimed target. It remembers what it has read and written, so that an apply asks Snowflake only
 * about the tables that change. After any failure that memory is worthless, and it is dropped.
 */
final class Mirrored {
  private static final Logger LOG = LoggerFactory.getLogger(Mirrored.class);

  private final SnowflakeConfig config;
  private final SnowflakeDialect dialect;
  private final Supplier<Link> link;
  private final Inventory inventory;
  private final PositionRow position;
  private final TableRecords records;
  private final SliceTable slices;
  private final Transport transport;
  private final LogSql logSql;
  private final ViewDefinitions definitions;

  /** Reads the mirror's own tables, and creates those that are missing. */
  Mirrored(SnowflakeConfig config, OwnObjects own, Supplier<Link> link, Inventory inventory) {
    this.config = config;
    this.dialect = new SnowflakeDialect(config.tables().iceberg(), own);
    this.link = link;
    this.inventory = inventory;
    this.position = new PositionRow(link, own);
    this.records = new TableRecords(link, own, inventory);
    this.slices = new SliceTable(link, own, inventory);
    this.transport =
        config.iceberg() == null
            ? new StageTransport(link, own, inventory)
            : new IcebergTransport(link, config.iceberg(), own, inventory, slices);
    this.logSql = new LogSql(dialect, this::select);
    this.definitions =
        new ViewDefinitions(dialect, logSql, transport, inventory, config.secureViews());
  }

  TargetState state(PositionRow.Stored stored) {
    Map<Integer, AppliedTable> tables = new HashMap<>();
    Set<Integer> withoutViews = new HashSet<>();
    for (AppliedTable table : records.all()) {
      int id = table.id();
      tables.put(id, table);
      if (!TableLog.piped(id) && !(hasLog(id) && definitions.areCurrent(id, table.shape()))) {
        withoutViews.add(id);
      }
    }
    return new TargetState(
        stored.epoch(), stored.revision(), stored.position(), tables, withoutViews, Long.MAX_VALUE);
  }

  /** Forgets tables that somebody has dropped, and removes what failed applies left behind. */
  void sweep(LogState log, PositionRow.Stored stored) {
    Set<Integer> lost = new HashSet<>();
    for (AppliedTable table : records.all()) {
      if (!TableLog.piped(table.id()) && !inventory.hasTable(Quoting.fold(table.name()))) {
        LOG.warn("Table {} is missing from the target, and will be made again", table.name());
        ViewDefinitions.of(table).stream().filter(inventory::hasView).forEach(inventory::drop);
        lost.add(table.id());
      }
    }
    if (!lost.isEmpty()) {
      fenced(stored.epoch(), stored.revision(), () -> records.write(List.of(), lost));
    }
    Set<Integer> recorded = new HashSet<>();
    records.all().forEach(table -> recorded.add(table.id()));
    inventory.names(dialect.own().schema()).stream()
        .filter(name -> OwnObjects.holdsLogOf(name, id -> !recorded.contains(id)))
        .forEach(inventory::drop);
    for (TableLog table : log.tables().values()) {
      TableName hidden =
          new TableName(
              Quoting.fold(table.current().shape().target().schema()), OwnObjects.NEW + table.id());
      if (!TableLog.piped(table.id()) && inventory.hasTable(hidden)) {
        inventory.drop(hidden);
      }
    }
    Map<Integer, Set<Shown>> gone = new HashMap<>();
    slices.tables().stream().filter(id -> !hasLog(id)).forEach(id -> gone.put(id, Set.of()));
    if (!gone.isEmpty()) {
      fenced(stored.epoch(), stored.revision(), () -> slices.write(gone));
    }
  }

  void write(Lake lake, LogState log, TargetState expected, ApplyPlan plan, ViewPlan views) {
    long epoch = expected.epoch();
    long revision = expected.revision();
    // The lock cannot fence DDL, but a job that has already been superseded stops here.
    position.hold(epoch, revision);
    Set<Integer> ended = new TreeSet<>();
    plan.removals().forEach(removal -> ended.add(removal.table().id()));
    List<TableStep> steps = Stream.concat(plan.appends().stream(), plan.steps().stream()).toList();
    Reshaping reshaping = new Reshaping(config.tables(), dialect, inventory, plan);
    reshaping.expand(link.get());
    List<Transport.Need> needs = needs(log, steps, views);
    transport.prepare(lake, log, needs, work -> fenced(epoch, revision, work));
    define(views, table -> !reshaping.reshapes(table));
    Map<TableStep, List<String>> writes = new LinkedHashMap<>();
    for (TableStep step : steps) {
      Blame.on(step.after(), () -> writes.put(step, prepareWrites(step, reshaping)));
    }
    swapColumns(reshaping, epoch, revision, views);
    Contract contract = reshaping.contract();

    // A view with its old definition cannot read rows of a new shape, so $live stays with the
    // tables, all of them, until the contract is done.
    Map<Integer, Set<Shown>> atCommit = slicesOf(views, !reshaping.outdatesViews());
    ended.forEach(table -> atCommit.put(table, Set.of()));
    link.get()
        .inTransaction(
            () -> {
              position.advance(expected, plan.position(), contract);
              needs.forEach(n -> Blame.on(n.table(), n.shape(), () -> transport.load(n)));
              writes.forEach(
                  (step, sql) -> Blame.on(step.after(), () -> sql.forEach(link.get()::run)));
              records.write(steps, ended);
              slices.write(atCommit);
              needs.forEach(transport::release);
              Faults.reach(Faults.Point.BEFORE_TARGET_COMMIT);
            });

    contract.finish(link.get(), false, rest -> position.recordRest(epoch, revision + 1, rest));
    if (!contract.isEmpty()) {
      inventory.forget(reshaping.schemas());
    }
    define(views, reshaping::reshapes);
    Map<Integer, Set<Shown>> finished = slicesOf(views, true);
    if (!atCommit.entrySet().containsAll(finished.entrySet())) {
      fenced(epoch, revision + 1, () -> slices.write(finished));
    }
  }

  /** The commit replaces the recorded undoing. Without one, the next claim runs it. */
  private void swapColumns(Reshaping reshaping, long epoch, long revision, ViewPlan views) {
    Map<Integer, ColumnSwaps> all = reshaping.swaps();
    if (all.isEmpty()) {
      return;
    }
    fenced(
        epoch,
        revision,
        () -> {
          all.forEach(
              (table, swaps) ->
                  Blame.on(table, swaps.swapped(), () -> link.get().run(swaps.backfill())));
          position.recordRest(epoch, revision, reshaping.undoing());
        });
    all.forEach(
        (table, swaps) -> {
          Blame.on(table, swaps.swapped(), () -> swaps.swap(link.get()));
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
    if (TableLog.piped(step.id())) {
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
    statements.prepare().forEach(link.get()::run);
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
        Blame.on(view.table(), view.shape(), () -> definitions.define(view));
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

  private void fenced(long epoch, long revision, Runnable work) {
    link.get()
        .inTransaction(
            () -> {
              position.hold(epoch, revision);
              work.run();
            });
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
