package io.icemirror.warehouse.catalog;

import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.RelationColumn;
import io.icemirror.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The answer to a SHOW or DESCRIBE, as a query that DuckDB runs like any other. */
public final class Listing {
  private final List<RelationColumn> fields = new ArrayList<>();
  private final List<String> rows = new ArrayList<>();

  /** Takes columns as in "name VARCHAR, created_on TIMESTAMPTZ". */
  public Listing(String columns) {
    for (String column : columns.split(",\\s*")) {
      fields.add(new RelationColumn(column.split(" ")[0], column.split(" ")[1]));
    }
  }

  public void add(@Nullable Object... values) {
    StringJoiner row = new StringJoiner(", ", "(", ")");
    for (Object value : values) {
      row.add(value == null ? "NULL" : DuckDbConnection.literal(value.toString()));
    }
    rows.add(row.toString());
  }

  /** Returns the query for the rows that pass a condition. */
  public String query(String condition) {
    StringJoiner items = new StringJoiner(", ");
    StringJoiner nulls = new StringJoiner(", ", "(", ") LIMIT 0");
    for (int i = 0; i < fields.size(); i++) {
      items.add(
          "CAST(col%s AS %s) AS %s".formatted(i, fields.get(i).type(), fields.get(i).quoted()));
      nulls.add("NULL");
    }
    return "FROM (SELECT %s FROM (VALUES %s)) WHERE %s ORDER BY schema_name, name"
        .formatted(items, rows.isEmpty() ? nulls : String.join(", ", rows), condition);
  }

  /** Reads {@code [LIKE '...'] [IN ...] [STARTS WITH '...']} and returns it as a condition. */
  public static String filter(TokenCursor in) {
    StringJoiner conditions = new StringJoiner(" AND ").setEmptyValue("true");
    if (in.accept("LIKE")) {
      conditions.add(
          "name ILIKE " + DuckDbConnection.literal(in.string("a pattern")) + " ESCAPE '\\'");
    }
    if (in.accept("IN") && !in.accept("ACCOUNT")) {
      boolean database = in.accept("DATABASE");
      boolean schema = !database && in.accept("SCHEMA");
      if (!(database || schema) || (in.peek().isName() && !in.at("STARTS", "WITH"))) {
        List<String> name = NameResolver.of(in.qualifiedName("a schema or a database"));
        // The target is one database, whatever a script calls it.
        conditions.add(database ? "true" : matches("schema_name", name.get(name.size() - 1)));
      } else if (schema) {
        conditions.add("schema_name = current_schema()");
      }
    }
    if (in.accept("STARTS", "WITH")) {
      conditions.add(
          "starts_with(lower(name), lower("
              + DuckDbConnection.literal(in.string("a prefix"))
              + "))");
    }
    if (in.at("LIMIT")) {
      throw in.peek().unsupported("LIMIT in SHOW");
    }
    in.expectEnd();
    return conditions.toString();
  }

  /** Returns the condition that holds for one object. */
  public static String only(TableName name) {
    return matches("schema_name", name.schema()) + " AND " + matches("name", name.table());
  }

  private static String matches(String column, String value) {
    return "lower(" + column + ") = lower(" + DuckDbConnection.literal(value) + ")";
  }
}
