package io.icemirror.duckdb.engine;

import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * DuckDB's driver cannot fetch a row that has the time 24:00 inside a list or a struct. A query
 * with such columns is therefore asked for their times as text, which is how they are shown anyway.
 */
final class NestedTimes {
  private static final Pattern TIME = Pattern.compile("(?<=^|[ (])TIME(?=[\\[,)])");

  private NestedTimes() {}

  /** Returns the query to run instead; empty if none is needed, or the statement is no query. */
  static Optional<String> asText(String sql, ResultSetMetaData columns) throws SQLException {
    StringJoiner items = new StringJoiner(", ");
    boolean found = false;
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      String type = columns.getColumnTypeName(i);
      String textual = TIME.matcher(type).replaceAll("VARCHAR");
      boolean nested = !textual.equals(type);
      found |= nested;
      String value = nested ? "CAST(#" + i + " AS " + textual + ")" : "#" + i;
      items.add(value + " AS " + DuckDbConnection.quote(columns.getColumnLabel(i)));
    }
    return found && onlyReads(sql)
        ? Optional.of("SELECT " + items + " FROM query(" + DuckDbConnection.literal(sql) + ")")
        : Optional.empty();
  }

  private static boolean onlyReads(String sql) {
    return Lexer.tokens(SqlText.of(sql), Syntax.DUCKDB).stream()
        .noneMatch(token -> token.isAny("RETURNING", "EXECUTE", "CALL", "PIVOT", "NEXTVAL"));
  }
}
