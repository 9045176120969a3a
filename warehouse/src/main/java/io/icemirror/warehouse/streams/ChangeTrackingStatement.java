package io.icemirror.warehouse.streams;

import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.grammar.AlteredTable;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;
import io.icemirror.warehouse.catalog.Relation;
import io.icemirror.warehouse.catalog.RelationLookup;
import io.icemirror.warehouse.delta.ChangeQuery;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code ALTER TABLE | VIEW ... SET CHANGE_TRACKING}, and the retention settings beside it. */
record ChangeTrackingStatement(Supplier<StreamScope> scopes) implements StatementHandler {
  @Override
  public Syntax syntax() {
    return Syntax.DUCKDB;
  }

  @Override
  public boolean takes(TokenCursor head) {
    return AlteredTable.skip(head)
        && head.accept("SET")
        && head.peek()
            .isAny(
                "CHANGE_TRACKING",
                "DATA_RETENTION_TIME_IN_DAYS",
                "MAX_DATA_EXTENSION_TIME_IN_DAYS");
  }

  @Override
  public Action parse(TokenCursor in) {
    AlteredTable table = AlteredTable.read(in);
    in.expect("SET");
    Token setting = in.next();
    if (!setting.is("CHANGE_TRACKING")) {
      throw setting.unsupported(
          setting.upper() + " (set log.retention or target.stream-retention)");
    }
    in.expect("=");
    boolean on = in.bool();
    in.expectEnd();
    return sink -> {
      StreamScope scope = scopes.get();
      scope.db().atomically(() -> setTracking(scope, table, on));
    };
  }

  private static void setTracking(StreamScope scope, AlteredTable altered, boolean on) {
    DuckDbConnection db = scope.db();
    Optional<Relation> relation = new RelationLookup(db).find(altered.name().parts());
    if (relation.isEmpty() && !altered.ifExists()) {
      throw SqlError.DOES_NOT_EXIST.because("Table or view " + altered.name() + " does not exist.");
    }
    if (relation.isPresent() && (on || !relation.get().isView())) {
      BaseTables sources = new BaseTables(db, scope.mirror());
      StreamStore store = new StreamStore(db);
      for (TableName table : new ChangeQuery(db, relation.get()).tables()) {
        sources.mirrored(table).ifPresent(mirrored -> store.setTracking(mirrored.id(), on));
      }
    }
  }
}
