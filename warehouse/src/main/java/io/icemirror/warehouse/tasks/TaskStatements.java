package io.icemirror.warehouse.tasks;

import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Clock;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.warehouse.catalog.Creation;
import io.icemirror.warehouse.catalog.Listing;
import io.icemirror.warehouse.catalog.NameResolver;
import io.icemirror.warehouse.catalog.Records;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Creates, alters, runs, drops and lists tasks. */
public final class TaskStatements {
  /** What tasks need of the session that defines them. */
  public interface Session {
    /** Fails if a statement cannot be parsed. It runs nothing. */
    void checkSyntax(SqlText statement);

    /** Does the work in a new session on the same database. */
    void aside(Consumer<Workspace> work);
  }

  private final DuckDbConnection db;
  private final Clock clock;
  private final Session session;
  private final Records<StoredTask> tasks;
  private final NameResolver names;

  public TaskStatements(DuckDbConnection db, Clock clock, Session session) {
    this.db = db;
    this.clock = clock;
    this.session = session;
    this.tasks = TaskRunner.store(db);
    this.names = new NameResolver(db);
  }

  public void execute(TokenCursor in, DuckDbConnection.ResultReader results) {
    if (in.at("CREATE")) {
      db.atomically(() -> create(in));
      return;
    }
    if (in.accept("SHOW")) {
      in.accept("TERSE");
      in.expect("TASKS");
      db.run(list(Listing.filter(in)), results);
      return;
    }
    Token verb = in.next();
    in.expect("TASK");
    boolean ifExists = verb.isAny("DROP", "ALTER") && in.accept("IF", "EXISTS");
    List<String> name = NameResolver.of(in.qualifiedName("the name of a task"));
    Consumer<StoredTask> action;
    if (verb.is("DROP")) {
      action = task -> tasks.remove(task.id());
    } else if (verb.is("ALTER")) {
      UnaryOperator<StoredTask> change = alteration(in);
      action = task -> tasks.update(task.id(), restarted(task, change.apply(task)));
    } else if (verb.is("EXECUTE")) {
      if (in.peek().isAny("RETRY", "USING")) {
        throw in.peek().unsupported("EXECUTE TASK ... " + in.peek().upper());
      }
      action = this::run;
    } else {
      action = task -> db.run(list(Listing.only(task.name())), results);
    }
    in.expectEnd();
    Optional<StoredTask> found = find(names.candidates(name));
    if (found.isEmpty() && !ifExists) {
      throw DuckDbConnection.refusal(
          "Task %s does not exist. SHOW TASKS lists those that do."
              .formatted(String.join(".", name)));
    }
    found.ifPresent(action);
  }

  private void create(TokenCursor in) {
    Creation creation = Creation.parse(in, "TASK");
    Map<String, String> options = TaskGrammar.options(in);
    String condition = in.accept("WHEN") ? condition(in) : "";
    in.expect("AS");
    String body = body(in);
    TableName name = names.forNew(creation.name());
    Optional<StoredTask> existing = find(List.of(name));
    if (existing.isPresent() && creation.ifNotExists()) {
      return;
    }
    if (existing.isPresent() && !creation.replace()) {
      throw DuckDbConnection.refusal(
          "Task " + name + " already exists. Use CREATE OR REPLACE TASK.");
    }
    existing.ifPresent(old -> tasks.remove(old.id()));
    long id = Records.newId();
    tasks.add(
        id,
        new StoredTask(id, name, clock.millis(), options, condition, body, StoredTask.State.NEW));
    new TaskHistory(db).view();
  }

  private UnaryOperator<StoredTask> alteration(TokenCursor in) {
    if (in.accept("RESUME")) {
      return task -> task.state().started() ? task : task.resumed(clock.instant());
    } else if (in.accept("SUSPEND")) {
      return StoredTask::suspended;
    } else if (in.accept("MODIFY", "AS")) {
      String body = body(in);
      return task -> task.defined(task.options(), task.condition(), body);
    } else if (in.at("MODIFY", "WHEN") || in.at("REMOVE", "WHEN")) {
      boolean remove = in.next().is("REMOVE");
      in.expect("WHEN");
      String condition = remove ? "" : condition(in);
      return task -> task.defined(task.options(), condition, task.body());
    } else if (in.peek().isAny("SET", "UNSET")) {
      boolean set = in.next().is("SET");
      if (in.atEnd()) {
        throw in.expected("an option");
      }
      Map<String, String> added = set ? TaskGrammar.options(in) : Map.of();
      List<String> removed = set ? List.of() : TaskGrammar.optionNames(in);
      return task -> {
        Map<String, String> options = new TreeMap<>(task.options());
        options.putAll(added);
        options.keySet().removeAll(removed);
        return task.defined(options, task.condition(), task.body());
      };
    } else if (in.peek(1).is("AFTER")) {
      throw in.peek(1).unsupported("AFTER (a graph of tasks)");
    }
    throw in.expected("RESUME, SUSPEND, SET, UNSET, MODIFY AS, MODIFY WHEN or REMOVE WHEN");
  }

  /** A started task must have a reason to run, and a new schedule counts from now. */
  private StoredTask restarted(StoredTask before, StoredTask after) {
    if (!after.state().started()) {
      return after;
    }
    if (after.triggered() && after.condition().isEmpty()) {
      throw DuckDbConnection.refusal(
          "Task %s cannot be started without SCHEDULE or WHEN. EXECUTE TASK runs it once."
              .formatted(after.name()));
    }
    return after.options().equals(before.options()) ? after : after.resumed(clock.instant());
  }

  private String condition(TokenCursor in) {
    SqlText condition = in.until("a condition", token -> token.is("AS"));
    String select = "SELECT ";
    session.checkSyntax(
        new SqlText(
            select + condition.text(), condition.line(), condition.column() - select.length()));
    return condition.text();
  }

  private String body(TokenCursor in) {
    SqlText body = in.rest("a statement");
    TaskGrammar.statements(body).forEach(session::checkSyntax);
    return body.text();
  }

  private void run(StoredTask task) {
    if (db.inTransaction()) {
      throw DuckDbConnection.refusal("EXECUTE TASK cannot run inside a transaction. COMMIT first.");
    }
    session.aside(
        workspace -> {
          TaskRunner.Result result = new TaskRunner(workspace, clock).run(task, false);
          if (!result.error().isEmpty()) {
            throw DuckDbConnection.refusal("Task " + task.name() + " failed: " + result.error());
          }
        });
  }

  private Optional<StoredTask> find(List<TableName> candidates) {
    List<StoredTask> all = tasks.all();
    return candidates.stream()
        .flatMap(name -> all.stream().filter(task -> NameResolver.same(task.name(), name)))
        .findFirst();
  }

  private String list(String condition) {
    Listing listing =
        new Listing(
            "created_on TIMESTAMPTZ, name VARCHAR, schema_name VARCHAR, comment VARCHAR,"
                + " warehouse VARCHAR, schedule VARCHAR, state VARCHAR, definition VARCHAR,"
                + " condition VARCHAR, next_scheduled_time TIMESTAMPTZ, failures INTEGER,"
                + " last_error VARCHAR, last_suspended_reason VARCHAR");
    for (StoredTask task : tasks.all()) {
      StoredTask.State state = task.state();
      listing.add(
          Instant.ofEpochMilli(task.createdAt()),
          task.name().table(),
          task.name().schema(),
          task.options().getOrDefault(StoredTask.COMMENT, ""),
          task.options().get(StoredTask.WAREHOUSE),
          task.options().get(StoredTask.SCHEDULE),
          state.started() ? "started" : "suspended",
          task.body(),
          task.condition().isEmpty() ? null : task.condition(),
          state.started() && !task.triggered() ? Instant.ofEpochMilli(state.due()) : null,
          state.failures(),
          state.error().isEmpty() ? null : state.error(),
          !state.started() && task.givesUpAt(state.failures()) ? "SUSPENDED_DUE_TO_ERRORS" : null);
    }
    return listing.query(condition);
  }
}
