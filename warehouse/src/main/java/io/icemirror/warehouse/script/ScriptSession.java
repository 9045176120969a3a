package io.icemirror.warehouse.script;

import io.icemirror.core.model.MirrorException;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.warehouse.delta.MirrorAccess;
import io.icemirror.warehouse.script.Phrases.Route;
import io.icemirror.warehouse.streams.StreamReads;
import io.icemirror.warehouse.tasks.Workspace;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection's statements: a user's script, or a run of a task. */
public final class ScriptSession implements Workspace {
  static final String PARSER_ERROR = "Parser Error";

  /** What surrounds a session. */
  public interface Setting {
    MirrorAccess mirror();

    /** Does the work in a new session on the same open database. */
    void aside(Consumer<Workspace> work);
  }

  private final DuckDbConnection db;
  private final Setting setting;
  private final Map<String, String> variables;
  private @Nullable Extensions extensions;

  /** Takes the session variables from its caller, since a prompt outlives its sessions. */
  public ScriptSession(DuckDbConnection db, Setting setting, Map<String, String> variables) {
    this.db = db;
    this.setting = setting;
    this.variables = variables;
  }

  @Override
  public DuckDbConnection db() {
    return db;
  }

  @Override
  public void execute(SqlText statement, DuckDbConnection.ResultReader results) {
    Route route = Phrases.route(statement);
    if (route == Route.END) {
      runPlain(statement, results);
      db.setInTransaction(false);
      return;
    }
    if (extensions != null) {
      extensions.beforeStatement();
    }
    if (route == Route.BEGIN || route == Route.DUCKDB) {
      runPlain(statement, results);
      db.setInTransaction(db.inTransaction() || route == Route.BEGIN);
    } else {
      extensions().execute(route, statement, results);
    }
  }

  private void runPlain(SqlText statement, DuckDbConnection.ResultReader results) {
    try {
      db.run(statement.text(), results);
    } catch (MirrorException failure) {
      String message = String.valueOf(failure.getMessage());
      if (message.startsWith(PARSER_ERROR)) {
        throw extensions().located(statement, failure);
      }
      if (!message.contains(StreamReads.UNPREPARED)) {
        // A COMMIT that fails has ended its transaction all the same.
        db.setInTransaction(db.inTransaction() && Phrases.route(statement) != Route.END);
        throw failure;
      }
      extensions().run(statement, results);
    }
  }

  private Extensions extensions() {
    if (extensions == null) {
      extensions = new Extensions(db, setting, variables);
    }
    return extensions;
  }
}
