package io.icemirror.warehouse.script;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.SyntaxException;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.warehouse.catalog.NameResolver;
import io.icemirror.warehouse.catalog.Relation;
import io.icemirror.warehouse.delta.MirrorAccess;
import io.icemirror.warehouse.script.Phrases.Route;
import io.icemirror.warehouse.streams.PastClause;
import io.icemirror.warehouse.streams.StreamReads;
import io.icemirror.warehouse.streams.StreamStatements;
import io.icemirror.warehouse.tasks.TaskStatements;
import io.icemirror.warehouse.tasks.Workspace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** All that a session does beyond handing a statement to DuckDB. */
final class Extensions implements TaskStatements.Session {
  private final DuckDbConnection db;
  private final ScriptSession.Setting setting;
  private final MirrorAccess mirror;
  private final Map<String, String> variables;
  private final StreamReads reads;

  Extensions(DuckDbConnection db, ScriptSession.Setting setting, Map<String, String> variables) {
    this.db = db;
    this.setting = setting;
    this.mirror = setting.mirror();
    this.variables = variables;
    this.reads = new StreamReads(db, mirror);
  }

  /** Clears away what the last statement left; it could not, if it aborted the transaction. */
  void beforeStatement() {
    reads.hide();
    if (!db.inTransaction()) {
      reads.endTransaction();
      db.dropTemporaries();
    }
  }

  void execute(Route route, SqlText statement, DuckDbConnection.ResultReader results) {
    TokenCursor in = new TokenCursor(statement, Syntax.DUCKDB);
    switch (route) {
      case STREAM -> {
        DatabaseLookups lookups = lookups(Effect.READS);
        db.atomically(() -> streams().execute(in, lookups::translate, results));
      }
      case TASK -> new TaskStatements(db, mirror.clock(), this).execute(in, results);
      case ALTER -> alter(in, statement, results);
      case SET -> {
        Variables set = new Variables(db, variables);
        if (set.claims(in)) {
          set.execute(in, this::run);
        } else {
          run(statement, results);
        }
      }
      case DUCKDB, TRANSLATED, BEGIN, END -> run(statement, results);
    }
  }

  /** Runs a statement with its phrases translated and its streams prepared. */
  void run(SqlText statement, DuckDbConnection.ResultReader results) {
    Effect effect = Effect.of(statement);
    DatabaseLookups lookups = lookups(effect);
    boolean stored = db.inTransaction() || effect.consumes();
    db.atomically(
        () -> {
          Translation translation = Translator.translate(statement, lookups);
          String tablesBefore = effect == Effect.CONSUMES_IF_CREATING ? countTables() : "";
          while (!attempt(translation, results, effect, stored)) {
            // A stream is now ready, and the statement may read another.
          }
          if (effect == Effect.CONSUMES
              || (effect == Effect.CONSUMES_IF_CREATING && !countTables().equals(tablesBefore))) {
            reads.consumeExposed();
          }
        });
  }

  /** Returns a failure of DuckDB's parser with its line and column, and any other as it is. */
  MirrorException located(SqlText statement, MirrorException failure) {
    Translation unchanged = new Translation(statement);
    Lexer.tokens(statement, Syntax.DUCKDB).forEach(unchanged::keep);
    return located(unchanged, failure);
  }

  @Override
  public void checkSyntax(SqlText statement) {
    Route route = Phrases.route(statement);
    if (route == Route.DUCKDB || route == Route.TRANSLATED) {
      Optional<SyntaxException> error =
          Translator.translate(statement, new Placeholders()).syntaxError(db);
      if (error.isPresent()) {
        throw error.get();
      }
    }
  }

  @Override
  public void aside(Consumer<Workspace> work) {
    setting.aside(work);
  }

  private boolean attempt(
      Translation translation,
      DuckDbConnection.ResultReader results,
      Effect effect,
      boolean stored) {
    try {
      db.run(translation.text(), results);
      return true;
    } catch (MirrorException failure) {
      if (!reads.expose(failure, stored)) {
        throw located(translation, failure);
      }
      if (effect == Effect.PREPARES) {
        throw DuckDbConnection.refusal("A stream in a prepared statement is not supported.");
      }
      return false;
    }
  }

  private MirrorException located(Translation translation, MirrorException failure) {
    if (!String.valueOf(failure.getMessage()).startsWith(ScriptSession.PARSER_ERROR)) {
      return failure;
    }
    try {
      return translation.syntaxError(db).map(MirrorException.class::cast).orElse(failure);
    } catch (MirrorException transactionAborted) {
      return failure;
    }
  }

  private void alter(TokenCursor in, SqlText statement, DuckDbConnection.ResultReader results) {
    in.expect("ALTER");
    in.next();
    boolean ifExists = in.accept("IF", "EXISTS");
    List<String> name =
        in.peek().isName() ? NameResolver.of(in.qualifiedName("a table")) : List.of("");
    if (in.accept("SET", "CHANGE_TRACKING")) {
      in.expect("=");
      boolean on = in.bool();
      in.expectEnd();
      db.atomically(() -> streams().setTracking(name, ifExists, on));
    } else if (in.at("SET")
        && in.peek(1).isAny("DATA_RETENTION_TIME_IN_DAYS", "MAX_DATA_EXTENSION_TIME_IN_DAYS")) {
      throw in.peek(1)
          .unsupported(in.peek(1).upper() + " (set log.retention or target.stream-retention)");
    } else if (in.accept("RENAME")) {
      db.atomically(() -> rename(in, name, statement, results));
    } else {
      run(statement, results);
    }
  }

  private void rename(
      TokenCursor in, List<String> name, SqlText statement, DuckDbConnection.ResultReader results) {
    Optional<TableName> before = new NameResolver(db).find(name).map(Relation::name);
    run(statement, results);
    if (before.isPresent() && in.accept("TO")) {
      streams().tableRenamed(before.get(), in.next().value());
    } else if (before.isPresent()) {
      in.accept("COLUMN");
      if (in.peek(1).is("TO")) {
        streams().columnRenamed(before.get(), in.peek().value(), in.peek(2).value());
      }
    }
  }

  /** Leaves out the temporary tables that preparing a stream makes. */
  private String countTables() {
    return db.text("SELECT count(*) FROM duckdb_tables() WHERE table_name NOT LIKE 'icemirror$%'");
  }

  private StreamStatements streams() {
    return new StreamStatements(db, mirror);
  }

  private DatabaseLookups lookups(Effect effect) {
    return new DatabaseLookups(db, mirror, reads, variables, effect);
  }

  /** Stands in for the database when a statement is only parsed. */
  private static final class Placeholders implements Translator.Lookups {
    @Override
    public Optional<String> variable(Token name) {
      return Optional.of("NULL");
    }

    @Override
    public Optional<String> past(List<Token> table, PastClause clause) {
      return Optional.of("past");
    }

    @Override
    public void prepareHasData(Token function, String argument) {}

    @Override
    public String taskHistory() {
      return "history";
    }
  }
}
