package io.icemirror.files.admin;

import io.icemirror.core.log.Lake;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.grammar.Claims;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.grammar.PipeStatement;
import io.icemirror.files.grammar.PipeStatement.IfExists;
import io.icemirror.files.grammar.PipeStatement.Kind;
import io.icemirror.files.grammar.StatementParser;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.NamedFormat;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.Refusal;
import io.icemirror.files.model.Stage;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.stage.FileSelection;
import io.icemirror.files.stage.Locations;
import io.icemirror.files.stage.StageFiles;
import io.icemirror.files.store.DefinitionStore;
import io.icemirror.files.store.Inbox;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.IcebergTables;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.session.RowSink;
import io.icemirror.sql.tables.TableCatalog;
import io.icemirror.sql.tables.TargetNaming;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the statements that {@link Claims} claims. */
public final class PipeAdmin implements AutoCloseable {
  private final String mirror;
  private final PipesConfig config;
  private final TargetNaming target;
  private final Session session;
  private final Lake lake;
  private final Names names;
  private final DefinitionStore store;
  private final TableCatalog tables;
  private final IcebergTables iceberg;

  /** The user's session on the target. */
  public interface Session {
    /** Gives the target back, and returns false if an open transaction prevents that. */
    boolean release();

    void warn(String message);
  }

  public PipeAdmin(
      String mirror,
      LogConfig log,
      PipesConfig config,
      TargetNaming target,
      TableCatalog tables,
      Session session) {
    this.mirror = mirror;
    this.config = config;
    this.target = target;
    this.session = session;
    lake = Lake.create(mirror, log);
    names = new Names(target.defaultSchema());
    store = new DefinitionStore(lake);
    this.tables = tables;
    iceberg = new IcebergTables(lake);
  }

  public void execute(SqlText text, RowSink sink) throws InterruptedException {
    PipeStatement statement = StatementParser.parse(text, names);
    if (statement instanceof PipeStatement.CreateStage create) {
      createStage(create);
    } else if (statement instanceof PipeStatement.CreateFormat create) {
      NamedFormat format =
          new NamedFormat(
              create.name(), create.format(), create.comment(), System.currentTimeMillis());
      store.update(
          all ->
              creates(Kind.FILE_FORMAT, create.name(), create.ifExists(), all.format(create.name()))
                  ? all.withFormat(create.name(), format)
                  : all);
    } else if (statement instanceof PipeStatement.CreatePipe create) {
      createPipe(create);
    } else if (statement instanceof PipeStatement.CreateIcebergTable create) {
      createTable(create);
    } else if (statement instanceof PipeStatement.AlterPipe alter) {
      store.update(
          all -> alter.ifExists() && all.pipe(alter.name()).isEmpty() ? all : alter(all, alter));
    } else if (statement instanceof PipeStatement.Refresh refresh) {
      refresh(refresh, sink);
    } else if (statement instanceof PipeStatement.SetEvolution set) {
      if (tables.find(set.table().asTable()).isEmpty() && iceberg.load(set.table()).isEmpty()) {
        throw new Refusal("Table %s does not exist.".formatted(set.table()));
      }
      store.update(all -> all.withEvolution(set.table(), set.enabled()));
    } else if (statement instanceof PipeStatement.Drop drop) {
      drop(drop);
    } else if (statement instanceof PipeStatement.Show show) {
      new Inquiries(mirror, store.read(), iceberg, names, sink).show(show);
    } else if (statement instanceof PipeStatement.Describe describe) {
      new Inquiries(mirror, store.read(), iceberg, names, sink)
          .describe(describe.kind(), describe.name());
    } else {
      list((PipeStatement.ListStage) statement, sink);
    }
  }

  /**
   * Returns the statement with the value of each SYSTEM$PIPE_STATUS('pipe') in place of the call.
   */
  public SqlText withPipeStatus(SqlText statement, Syntax syntax) {
    TokenCursor cursor = new TokenCursor(statement, syntax);
    StringBuilder text = new StringBuilder();
    int copied = 0;
    for (Token before = cursor.peek(); !cursor.atEnd(); ) {
      Token token = cursor.next();
      if (token.is(Claims.PIPE_STATUS) && cursor.accept("(")) {
        ObjectName name = names.parse(cursor.string("a pipe's name in quotes"), "a pipe");
        Token close = cursor.peek();
        cursor.expect(")");
        store.read().requirePipe(name);
        PipeReport report =
            PipeReport.read(lake, target).stream()
                .filter(one -> one.pipe().name().equals(name))
                .findFirst()
                .orElseThrow();
        text.append(statement.text(), copied, token.start())
            .append(literal(report.pipeStatus(), syntax));
        text.append(
            before.is("SELECT") && cursor.atEnd() ? " AS \"" + Claims.PIPE_STATUS + "\"" : "");
        copied = close.end();
      }
      before = token;
    }
    return new SqlText(
        text + statement.text().substring(copied), statement.line(), statement.column());
  }

  @Override
  public void close() {
    lake.close();
  }

  private static String literal(String text, Syntax syntax) {
    String escaped = syntax == Syntax.SNOWFLAKE ? text.replace("\\", "\\\\") : text;
    return "'" + escaped.replace("'", "''") + "'";
  }

  private void createStage(PipeStatement.CreateStage create) {
    Stage stage =
        new Stage(
            create.name(),
            Locations.normalize(create.url()),
            create.format(),
            create.comment(),
            System.currentTimeMillis());
    Locations.requireAllowed(stage.url(), config.allowedLocations());
    store.update(
        all -> {
          all.resolve(stage.format());
          return creates(Kind.STAGE, create.name(), create.ifExists(), all.stage(create.name()))
              ? all.withStage(create.name(), stage)
              : all;
        });
  }

  private void createPipe(PipeStatement.CreatePipe create) throws InterruptedException {
    Definitions before = store.read();
    if (!creates(Kind.PIPE, create.name(), create.ifExists(), before.pipe(create.name()))) {
      return;
    }
    PipeCreation creation = new PipeCreation(lake, config, tables, names);
    Pipe pipe = creation.prepare(create, before, session::warn);
    store.update(
        all ->
            creates(Kind.PIPE, create.name(), create.ifExists(), all.pipe(create.name()))
                ? all.withPipe(create.name(), pipe)
                : all);
    before.pipe(create.name()).filter(old -> !old.id().equals(pipe.id())).ifPresent(this::forget);
    if (!pipe.iceberg() && session.release()) {
      creation.awaitLogged(create.copy().table());
    }
  }

  private void createTable(PipeStatement.CreateIcebergTable create) {
    if (tables.find(create.name().asTable()).isPresent()) {
      throw new Refusal(
          "The target has a table %s. Give the Iceberg table another name."
              .formatted(create.name()));
    }
    if (creates(
        Kind.ICEBERG_TABLE, create.name(), create.ifExists(), iceberg.load(create.name()))) {
      iceberg.create(create, create.ifExists() == IfExists.REPLACE);
      store.update(all -> all.withEvolution(create.name(), create.evolves()));
    }
  }

  private static boolean creates(
      Kind kind, ObjectName name, IfExists ifExists, Optional<?> existing) {
    if (existing.isPresent() && ifExists == IfExists.FAIL) {
      throw new Refusal(
          "%1$s %2$s already exists. Use CREATE OR REPLACE %1$s, or IF NOT EXISTS."
              .formatted(kind, name));
    }
    return existing.isEmpty() || ifExists == IfExists.REPLACE;
  }

  private static Definitions alter(Definitions all, PipeStatement.AlterPipe alter) {
    Pipe pipe = all.requirePipe(alter.name());
    return all.withPipe(
        alter.name(),
        pipe.withPaused(Objects.requireNonNullElse(alter.paused(), pipe.paused()))
            .withComment(Objects.requireNonNullElse(alter.comment(), pipe.comment())));
  }

  private void drop(PipeStatement.Drop drop) {
    ObjectName name = drop.name();
    Definitions before = store.read();
    Optional<?> existing =
        switch (drop.kind()) {
          case STAGE -> before.stage(name);
          case FILE_FORMAT -> before.format(name);
          case PIPE -> before.pipe(name);
          case ICEBERG_TABLE -> iceberg.load(name);
        };
    if (existing.isEmpty()) {
      if (drop.ifExists()) {
        return;
      }
      throw new Refusal(
          "%1$s %2$s does not exist. SHOW %1$sS lists those that do.".formatted(drop.kind(), name));
    }
    store.update(
        all ->
            switch (drop.kind()) {
              case STAGE -> all.withStage(name, null);
              case FILE_FORMAT -> all.withFormat(name, null);
              case PIPE -> all.withPipe(name, null);
              case ICEBERG_TABLE -> all.withEvolution(name, false);
            });
    if (drop.kind() == Kind.ICEBERG_TABLE) {
      iceberg.drop(name);
    } else if (existing.get() instanceof Pipe pipe) {
      forget(pipe);
    }
  }

  private void forget(Pipe pipe) {
    new Inbox(lake).setBaseline(pipe.id(), List.of());
  }

  private void list(PipeStatement.ListStage list, RowSink sink) {
    String url = store.read().requireStage(list.stage()).url();
    FileSelection selection = new FileSelection(list.prefix(), list.pattern());
    Listing.write(
        sink,
        "name size# last_modified",
        files(url, list.prefix())
            .filter(file -> selection.matches(file.path()))
            .map(
                file ->
                    Listing.row(url + file.path(), file.size(), Listing.time(file.modified()))));
  }

  private void refresh(PipeStatement.Refresh refresh, RowSink sink) {
    Definitions all = store.read();
    if (refresh.ifExists() && all.pipe(refresh.name()).isEmpty()) {
      return;
    }
    ResolvedPipe pipe = ResolvedPipe.of(all.requirePipe(refresh.name()), all, names);
    String id = pipe.pipe().id();
    FileSelection selection = pipe.selection();
    String own = selection.prefix();
    List<String> paths = new ArrayList<>();
    Map<String, Long> retries = new HashMap<>();
    try (LoadHistory history = LoadHistory.read(lake)) {
      files(pipe.url(), own)
          .filter(
              file ->
                  selection.picksUp(file.path())
                      && Instant.ofEpochMilli(file.modified()).isAfter(refresh.modifiedAfter()))
          .filter(
              file ->
                  file.path().startsWith(own + refresh.prefix())
                      || file.path().startsWith(own + "/" + refresh.prefix()))
          .forEach(
              file -> {
                history
                    .latest(id, file.path())
                    .filter(
                        last ->
                            refresh.retryFailed() && last.status() == LoadRecord.Status.LOAD_FAILED)
                    .ifPresent(last -> retries.put(file.path(), last.number()));
                if (retries.containsKey(file.path())
                    || history.admits(id, file.path(), file, System.currentTimeMillis())) {
                  paths.add(file.path());
                }
              });
    }
    new Inbox(lake).submit(id, paths, retries);
    Listing.write(sink, "File Status", paths.stream().map(path -> Listing.row(path, "SENT")));
  }

  private Stream<StagedFile> files(String url, String prefix) {
    try (StageFiles stage = StageFiles.of(url, config, lake.config())) {
      return stage.list(prefix).stream().sorted(Comparator.comparing(StagedFile::path));
    }
  }
}
