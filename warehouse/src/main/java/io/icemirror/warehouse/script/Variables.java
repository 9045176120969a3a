package io.icemirror.warehouse.script;

import io.icemirror.core.model.MirrorException;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.TokenCursor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** {@code SET name = value} and {@code UNSET name}. A value is kept as a constant expression. */
final class Variables {
  private final DuckDbConnection db;
  private final Map<String, String> values;

  Variables(DuckDbConnection db, Map<String, String> values) {
    this.db = db;
    this.values = values;
  }

  /** Tells whether a SET or UNSET is about variables, rather than one of DuckDB's settings. */
  boolean claims(TokenCursor in) {
    if (in.at("UNSET") || in.peek(1).is("(")) {
      return true;
    }
    if (!in.peek(1).isName() || !in.peek(2).is("=")) {
      return false;
    }
    try {
      db.describe("SELECT current_setting(" + DuckDbConnection.literal(in.peek(1).value()) + ")");
      return false;
    } catch (MirrorException unknown) {
      return String.valueOf(unknown.getMessage()).contains("unrecognized configuration parameter");
    }
  }

  /** Runs the statement; {@code query} runs a query as the session would. */
  void execute(TokenCursor in, BiConsumer<SqlText, DuckDbConnection.ResultReader> query) {
    boolean unset = in.next().is("UNSET");
    boolean several = in.accept("(");
    List<String> names = new ArrayList<>();
    do {
      names.add(in.name("the name of a variable").upper());
    } while (several && in.accept(","));
    if (several) {
      in.expect(")");
    }
    if (unset) {
      in.expectEnd();
      names.forEach(values::remove);
      return;
    }
    in.expect("=");
    if (several) {
      in.expect("(");
    }
    String select = several && in.peek().isAny("SELECT", "WITH", "FROM") ? "" : "SELECT ";
    SqlText value = in.until("a value", token -> false);
    if (several) {
      in.expect(")");
    }
    in.expectEnd();
    String prefix = "SELECT CAST(COLUMNS(*) AS VARCHAR), typeof(COLUMNS(*)) FROM (" + select;
    query.accept(
        new SqlText(prefix + value.text() + ")", value.line(), value.column() - prefix.length()),
        result -> assign(names, result));
  }

  private void assign(List<String> names, ResultSet result) throws SQLException {
    if (result.getMetaData().getColumnCount() != 2 * names.size() || !result.next()) {
      throw DuckDbConnection.refusal("SET needs one row, with one value for each variable.");
    }
    for (int i = 0; i < names.size(); i++) {
      String text = result.getString(i + 1);
      String type = result.getString(names.size() + i + 1);
      String literal = text == null ? "NULL" : DuckDbConnection.literal(text);
      boolean bare = type.equals("VARCHAR") || type.equals("\"NULL\"");
      values.put(names.get(i), bare ? literal : "CAST(" + literal + " AS " + type + ")");
    }
  }
}
