package io.icemirror.warehouse.streams;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.RelationColumn;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.warehouse.catalog.Listing;
import io.icemirror.warehouse.catalog.NameResolver;
import io.icemirror.warehouse.catalog.Records;
import io.icemirror.warehouse.catalog.Relation;
import io.icemirror.warehouse.delta.ChangeQuery;
import io.icemirror.warehouse.delta.HistoryGoneException;
import io.icemirror.warehouse.delta.MirrorAccess;
import io.icemirror.warehouse.delta.TableChanges;
import io.icemirror.warehouse.streams.StoredStream.Mark;
import io.icemirror.warehouse.streams.StreamStore.Named;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Creates, alters, drops and lists streams. The caller supplies the transaction. */
public final class StreamStatements {
  private final DuckDbConnection db;
  private final MirrorAccess mirror;
  private final StreamStore store;
  private final NameResolver names;

  public StreamStatements(DuckDbConnection db, MirrorAccess mirror) {
    this.db = db;
    this.mirror = mirror;
    this.store = new StreamStore(db);
    this.names = new NameResolver(db);
  }

  /** Runs a statement; {@code translate} gives DuckDB's form of an expression in it. */
  public void execute(
      TokenCursor in, Function<SqlText, String> translate, DuckDbConnection.ResultReader results) {
    if (in.at("CREATE")) {
      create(CreateStream.parse(in), translate);
    } else if (in.accept("SHOW")) {
      in.accept("TERSE");
      in.expect("STREAMS");
      db.run(list(Listing.filter(in), store.all()), results);
    } else {
      Token verb = in.next();
      in.expect("STREAM");
      boolean ifExists = verb.isAny("DROP", "ALTER") && in.accept("IF", "EXISTS");
      List<String> name = NameResolver.of(in.qualifiedName("the name of a stream"));
      Consumer<Named> action;
      if (verb.is("DROP")) {
        action = store::drop;
      } else if (verb.is("ALTER")) {
        String comment = newComment(in);
        action = named -> store.update(named.stream().commented(comment));
      } else {
        action = named -> db.run(list("true", List.of(named)), results);
      }
      in.expectEnd();
      (ifExists ? store.find(name) : Optional.of(store.require(name))).ifPresent(action);
    }
  }

  /** Runs {@code ALTER TABLE | VIEW ... SET CHANGE_TRACKING}. */
  public void setTracking(List<String> name, boolean ifExists, boolean on) {
    Optional<Relation> relation = names.find(name);
    if (relation.isEmpty() && !ifExists) {
      throw DuckDbConnection.refusal(
          "Table or view " + String.join(".", name) + " does not exist.");
    }
    if (relation.isPresent() && (on || !relation.get().isView())) {
      Sources sources = new Sources(db, mirror);
      new ChangeQuery(db, relation.get())
          .tables().stream()
              .flatMap(table -> sources.mirrored(table).stream())
              .forEach(table -> store.setTracking(table.id(), on));
    }
  }

  /** Lets the streams of an ordinary table follow it to its new name. */
  public void tableRenamed(TableName old, String name) {
    for (Named named : store.all()) {
      StoredStream moved = named.stream().following(old, new TableName(old.schema(), name));
      if (!moved.equals(named.stream())) {
        store.update(moved);
      }
    }
  }

  /** Renames a column in the table's kept copies too, so that no row seems changed. */
  public void columnRenamed(TableName table, String old, String name) {
    for (Named named : store.all()) {
      for (Mark mark : named.stream().marks()) {
        if (mark.copy() != 0 && NameResolver.same(mark.name(), table)) {
          String copy = store.copy(mark.copy());
          List<RelationColumn> fields = db.describe("FROM " + copy);
          if (RelationColumn.named(fields, old).isPresent()
              && RelationColumn.named(fields, name).isEmpty()) {
            db.execute(
                "ALTER TABLE %s RENAME COLUMN %s TO %s"
                    .formatted(copy, DuckDbConnection.quote(old), DuckDbConnection.quote(name)));
          }
        }
      }
    }
  }

  private static String newComment(TokenCursor in) {
    if (!in.peek().isAny("SET", "UNSET")) {
      throw in.expected("SET or UNSET");
    }
    boolean set = in.next().is("SET");
    if (!in.accept("COMMENT")) {
      throw in.peek().isName()
          ? in.peek().unsupported("ALTER STREAM with " + in.peek().upper())
          : in.expected("COMMENT");
    }
    if (set) {
      in.expect("=");
    }
    return set ? in.string("a string") : "";
  }

  private void create(CreateStream statement, Function<SqlText, String> translate) {
    TableName name = names.forNew(statement.creation().name());
    Optional<Named> existing = store.find(List.of(name.schema(), name.table()));
    if (existing.isPresent() && statement.creation().ifNotExists()) {
      return;
    }
    if (existing.isPresent() && !statement.creation().replace()) {
      throw refusal(name, "it already exists. Use CREATE OR REPLACE STREAM to start it anew");
    }
    if (existing.isEmpty() && names.find(name).isPresent()) {
      throw refusal(name, "a table or view has that name");
    }
    Relation source = source(name, statement);
    ChangeQuery plan = new ChangeQuery(db, source);
    TimeClause at = statement.at();
    Moment moment = at == null ? null : at.resolve(db, mirror, translate);
    Sources sources = new Sources(db, mirror);
    String columns;
    try {
      // All that can be refused is tried before anything is written.
      List<TableChanges> tables = new ArrayList<>();
      for (TableName table : plan.tables()) {
        Mark mark = sources.markAt(table, moment);
        if (moment != null) {
          sources.requireCopyFor(mark, statement.mode());
        }
        TableChanges changes = sources.changes(mark, null);
        changes.difference();
        tables.add(changes);
      }
      plan.check(tables);
      columns = plan.changes(tables, false, false);
    } catch (HistoryGoneException gone) {
      throw refusal(name, String.valueOf(gone.getMessage()));
    }
    List<Mark> marks =
        plan.tables().stream()
            .map(table -> sources.start(table, statement.mode(), moment))
            .toList();
    long now = mirror.clock().millis();
    StoredStream stream =
        new StoredStream(
            Records.newId(),
            source.name(),
            source.isView(),
            plan.fingerprint(),
            statement.mode(),
            statement.initialRows(),
            now,
            moment == null ? now : moment.time().toEpochMilli(),
            sources.held(marks),
            marks,
            statement.comment());
    existing.ifPresent(old -> db.execute("DROP VIEW " + db.qualified(old.name())));
    store.add(name, stream, columns);
    store.dropOrphans();
  }

  private Relation source(TableName stream, CreateStream statement) {
    String kind = statement.onView() ? "view" : "table";
    Relation source =
        names
            .find(statement.source())
            .orElseThrow(
                () ->
                    refusal(
                        stream,
                        "the target has no " + kind + " " + String.join(".", statement.source())));
    if (source.isView() != statement.onView()) {
      String other = source.isView() ? "VIEW" : "TABLE";
      throw refusal(stream, source.name() + " is not a " + kind + ". Write ON " + other);
    }
    return source;
  }

  private String list(String condition, List<Named> streams) {
    Listing listing =
        new Listing(
            "created_on TIMESTAMPTZ, name VARCHAR, schema_name VARCHAR, comment VARCHAR,"
                + " table_name VARCHAR, source_type VARCHAR, base_tables VARCHAR, type VARCHAR,"
                + " stale BOOLEAN, mode VARCHAR, stale_after TIMESTAMPTZ, invalid_reason VARCHAR");
    Sources sources = new Sources(db, mirror);
    for (Named named : streams) {
      StoredStream stream = named.stream();
      String reason = null;
      List<TableName> tables = stream.marks().stream().map(Mark::name).toList();
      try {
        tables = sources.plan(named).tables();
      } catch (MirrorException unreadable) {
        if (unreadable.kind() == MirrorException.Kind.PASSING) {
          throw unreadable;
        }
        reason = unreadable.getMessage();
      }
      listing.add(
          Instant.ofEpochMilli(stream.createdAt()),
          named.name().table(),
          named.name().schema(),
          stream.comment(),
          sources.sourceOf(stream),
          stream.onView() ? "View" : "Table",
          tables.stream().map(TableName::toString).collect(Collectors.joining(", ")),
          "DELTA",
          reason != null,
          stream.mode(),
          StreamTracking.staleAfter(stream, mirror).orElse(null),
          reason);
    }
    return listing.query(condition);
  }

  private static MirrorException refusal(TableName stream, String reason) {
    return DuckDbConnection.refusal("Cannot create stream " + stream + ": " + reason + ".");
  }
}
