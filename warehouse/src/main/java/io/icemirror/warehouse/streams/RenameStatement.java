package io.icemirror.warehouse.streams;

import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.RelationColumn;
import io.icemirror.sql.catalog.SearchPath;
import io.icemirror.sql.grammar.AlteredTable;
import io.icemirror.sql.grammar.QualifiedName;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.warehouse.catalog.Relation;
import io.icemirror.warehouse.catalog.RelationLookup;
import io.icemirror.warehouse.streams.StoredStream.TableOffset;
import io.icemirror.warehouse.streams.StreamStore.NamedStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code ALTER TABLE | VIEW ... RENAME}. DuckDB renames, and the streams follow in one commit. */
record RenameStatement(SqlSession session, Supplier<StreamScope> scopes)
    implements StatementHandler {
  @Override
  public Syntax syntax() {
    return Syntax.DUCKDB;
  }

  @Override
  public boolean takes(TokenCursor head) {
    return AlteredTable.skip(head) && head.at("RENAME");
  }

  @Override
  public Action parse(TokenCursor in) {
    SqlText statement = in.remaining();
    QualifiedName name = AlteredTable.read(in).name();
    in.expect("RENAME");
    boolean ofTable = in.accept("TO");
    in.accept("COLUMN");
    String first = in.peek().value();
    String afterTo = in.peek(2).value();
    boolean ofColumn = !ofTable && in.peek(1).is("TO");
    return sink -> {
      DuckDbConnection db = scopes.get().db();
      db.atomically(
          () -> {
            Optional<TableName> before =
                new RelationLookup(db).find(name.parts()).map(Relation::name);
            session.executeOnTarget(statement, sink);
            if (ofTable) {
              before.ifPresent(table -> tableRenamed(db, table, first));
            } else if (ofColumn) {
              before.ifPresent(table -> columnRenamed(db, table, first, afterTo));
            }
          });
    };
  }

  /** Lets the streams of an ordinary table follow the table to its new name. */
  private static void tableRenamed(DuckDbConnection db, TableName old, String name) {
    StreamStore store = new StreamStore(db);
    for (NamedStream named : store.all()) {
      StoredStream moved = named.stream().following(old, new TableName(old.schema(), name));
      if (!moved.equals(named.stream())) {
        store.update(moved);
      }
    }
  }

  /** Renames a column in the table's kept copies too, so that no row seems changed. */
  private static void columnRenamed(DuckDbConnection db, TableName table, String old, String name) {
    StreamStore store = new StreamStore(db);
    for (NamedStream named : store.all()) {
      for (TableOffset offset : named.stream().marks()) {
        if (offset.copy() != 0 && SearchPath.sameName(offset.name(), table)) {
          String copy = store.copy(offset.copy());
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
}
