package io.icemirror.files.admin;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableState;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.grammar.PipeStatement;
import io.icemirror.files.load.Mapping;
import io.icemirror.files.model.Copy;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.FileType;
import io.icemirror.files.model.FormatOption;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.Refusal;
import io.icemirror.files.stage.StageFiles;
import io.icemirror.files.store.Inbox;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.IcebergTables;
import io.icemirror.files.table.PipeTable;
import io.icemirror.sql.tables.LoadHistoryTable;
import io.icemirror.sql.tables.TableCatalog;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** CREATE PIPE. Whatever can be known to be wrong with a pipe is refused here. */
final class PipeCreation {
  /** A stream on the pipe's table needs the log to know the table, which takes the job a batch. */
  private static final int PATIENCE_IN_BATCHES = 4;

  private final Lake lake;
  private final PipesConfig config;
  private final TableCatalog tables;
  private final Names names;

  PipeCreation(Lake lake, PipesConfig config, TableCatalog tables, Names names) {
    this.lake = lake;
    this.config = config;
    this.tables = tables;
    this.names = names;
  }

  /** Returns the new pipe, which is not stored yet. */
  Pipe prepare(
      PipeStatement.CreatePipe statement, Definitions definitions, Consumer<String> warnings) {
    Copy copy = statement.copy();
    Optional<PipeTable> own = tables.find(copy.table().asTable()).map(PipeTable::of);
    PipeTable table =
        own.or(() -> new IcebergTables(lake).find(copy.table()))
            .orElseThrow(
                () ->
                    new Refusal(
                        "Table %s does not exist. Create it first, with CREATE TABLE or CREATE ICEBERG TABLE."
                            .formatted(copy.table())));
    Optional<Pipe> kept = definitions.pipe(statement.name()).filter(old -> statement.keepHistory());
    Pipe pipe =
        new Pipe(
            statement.name(),
            kept.map(Pipe::id).orElse(UUID.randomUUID().toString()),
            statement.definition(),
            own.isEmpty(),
            statement.autoIngest(),
            false,
            statement.comment(),
            System.currentTimeMillis());
    ResolvedPipe resolved = ResolvedPipe.of(pipe, definitions, names);
    Mapping.check(copy, resolved.format(), table.columns());
    if (copy.addFiles()) {
      checkAddFiles(resolved);
    }
    if (own.isPresent()) {
      checkOwn(copy.table(), warnings);
    }
    try (StageFiles stage = StageFiles.of(resolved.url(), config, lake.config())) {
      // A replacement that keeps the history also goes on with the files that its forerunner had
      // not got to.
      boolean goesOn =
          kept.filter(Pipe::autoIngest)
              .map(old -> ResolvedPipe.copyOf(old, names))
              .filter(old -> old.stage().equals(copy.stage()) && old.prefix().equals(copy.prefix()))
              .isPresent();
      if (pipe.autoIngest() && !goesOn) {
        new Inbox(lake).setBaseline(pipe.id(), stage.list(copy.prefix()));
      }
    }
    if (tables.find(LoadHistoryTable.NAME).isEmpty()) {
      tables.keepLoadHistory();
    }
    return pipe;
  }

  /** Waits until the log knows the table, if a job is there to see to it. */
  void awaitLogged(ObjectName table) throws InterruptedException {
    long deadline =
        System.nanoTime()
            + lake.config()
                .batchInterval()
                .multipliedBy(PATIENCE_IN_BATCHES)
                .plusSeconds(5)
                .toNanos();
    while (!logged(table, TableKind.APPENDED)
        && PipeReport.jobRuns(lake)
        && System.nanoTime() - deadline < 0) {
      Thread.sleep(lake.config().pollInterval().toMillis());
    }
  }

  private boolean logged(ObjectName table, TableKind kind) {
    return lake.metaLog().refresh().tables().values().stream()
        .filter(log -> log.kind() == kind)
        .map(TableLog::current)
        .filter(TableState::mirrored)
        .map(state -> state.shape().target())
        .anyMatch(name -> table.equals(ObjectName.of(name)));
  }

  private void checkOwn(ObjectName table, Consumer<String> warnings) {
    if (table.schema().equals("icemirror") || logged(table, TableKind.MIRRORED)) {
      throw new Refusal(
          "Table %s belongs to the mirror. Load files into a table of your own.".formatted(table));
    }
    List<String> constraints = tables.enforcedConstraints(table.asTable());
    if (!constraints.isEmpty()) {
      warnings.accept(
          "Table %s has a %s constraint, which pipes cannot check. A row that breaks it stalls the table until it is created again without. To merge by key, load a plain table and read it through a stream."
              .formatted(table, constraints.get(0)));
    }
  }

  private static void checkAddFiles(ResolvedPipe pipe) {
    Copy copy = pipe.copy();
    if (!pipe.pipe().iceberg()
        || pipe.format().type() != FileType.PARQUET
        || copy.matching() != Copy.Matching.CASE_SENSITIVE
        || !copy.onError().givesUpAt(1)
        || !copy.columns().isEmpty()
        || !copy.metadata().isEmpty()
        || pipe.format().has(FormatOption.NULL_IF)
        || pipe.format().flag(FormatOption.TRIM_SPACE, false)) {
      throw new Refusal(
          "LOAD_MODE = ADD_FILES_COPY adds files as they are. It needs an Iceberg table, TYPE = PARQUET, MATCH_BY_COLUMN_NAME = CASE_SENSITIVE and ON_ERROR = SKIP_FILE, and takes no column list, INCLUDE_METADATA, NULL_IF or TRIM_SPACE.");
    }
  }
}
