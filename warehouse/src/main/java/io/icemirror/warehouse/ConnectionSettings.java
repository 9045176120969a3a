package io.icemirror.warehouse;

import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a user's statements leave in a DuckDB connection, and is lost when it is closed. */
final class ConnectionSettings {
  private ConnectionSettings() {}

  /** Tells whether a statement may change the schemas in which bare names are looked up. */
  static boolean changesSearchPath(SqlText statement) {
    TokenCursor in = new TokenCursor(statement, Syntax.DUCKDB);
    if (in.next().isAny("SET", "RESET", "PRAGMA")) {
      return Stream.of(in.next(), in.next())
          .anyMatch(word -> word.upper().equals("SCHEMA") || word.upper().equals("SEARCH_PATH"));
    }
    in.reset(0);
    return in.at("USE");
  }

  /** Tells whether a statement may leave a setting or an object that cannot be restored. */
  static boolean leavesState(SqlText statement) {
    TokenCursor in = new TokenCursor(statement, Syntax.DUCKDB);
    if (in.accept("CREATE")) {
      in.accept("OR", "REPLACE");
      return in.peek().isAny("TEMP", "TEMPORARY", "LOCAL", "GLOBAL", "SECRET");
    }
    return in.peek().isAny("SET", "RESET", "PRAGMA", "ATTACH", "PREPARE", "LOAD", "CALL");
  }

  /** Returns the schemas that the user has chosen; none while another database is the current. */
  static List<String> searchPath(DuckDbConnection db) {
    return db.rows(
        "SELECT unnest(current_schemas(false)) WHERE current_database() = ?",
        row -> row.getString(1),
        db.database());
  }

  static void setSearchPath(DuckDbConnection db, List<String> schemas) {
    String path =
        schemas.stream()
            .map(schema -> db.database() + "." + DuckDbConnection.quote(schema))
            .collect(Collectors.joining(","));
    db.execute("SET search_path = " + DuckDbConnection.literal(path));
  }
}
