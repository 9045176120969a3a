package io.icemirror.warehouse.indexes;

import io.icemirror.core.control.Notices;
import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Takes away what users have declared on a mirrored table, once the source goes against it: other
 * tables' foreign keys, NOT NULL, and last a primary key. DuckDB can drop no key, so the table that
 * has it is made again with its rows, indexes and comments, in one transaction.
 */
public final class UserConstraints {
  /** Selects a table's rows in DuckDB's catalog functions, by database, schema and name. */
  static final String OF_TABLE =
      "database_name = ? AND lower(schema_name) = lower(?) AND lower(table_name) = lower(?)";

  private static final Pattern BLAMES_A_CONSTRAINT =
      Pattern.compile("Constraint Error|Dependency Error|PRIMARY KEY|index depends|main key table");

  private final DuckDbConnection db;
  private final Notices notices;

  public UserConstraints(DuckDbConnection db, Notices notices) {
    this.db = db;
    this.notices = notices;
  }

  /**
   * Removes the fewest constraints that may have caused a failure, and tells whether there were
   * any.
   */
  public boolean relax(TableName table, String failure) {
    List<String> key = columns(table, "PRIMARY KEY");
    List<String> required = new ArrayList<>(columns(table, "NOT NULL"));
    required.removeAll(key);
    List<TableName> referring = referring(table);
    String done;
    if (!BLAMES_A_CONSTRAINT.matcher(failure).find()) {
      return false;
    } else if (!referring.isEmpty()) {
      // DuckDB does not even drop NOT NULL from a table that another refers to.
      db.atomically(() -> dropForeignKeys(table));
      done = "The foreign keys from %s to %s are dropped".formatted(referring, table);
    } else if (failure.contains("NOT NULL constraint") && !required.isEmpty()) {
      String column =
          required.stream()
              .filter(name -> failure.endsWith("." + name))
              .findAny()
              .orElse(required.get(0));
      db.execute(
          "ALTER TABLE %s ALTER %s DROP NOT NULL"
              .formatted(db.qualified(table), DuckDbConnection.quote(column)));
      done = "Column %s of %s is no longer NOT NULL".formatted(column, table);
    } else if (key.isEmpty()) {
      return false;
    } else {
      db.atomically(() -> turnKeyIntoIndex(table, key, required));
      done = "The primary key of %s is now a unique index".formatted(table);
    }
    notices.post(done + ", so that the table can follow its source. DuckDB said: " + failure);
    return true;
  }

  private void turnKeyIntoIndex(TableName table, List<String> key, List<String> required) {
    String relation = db.qualified(table);
    List<String> rest = indexesAndComments(table);
    String copy = db.temporaryTable("FROM " + relation);
    db.execute("DROP TABLE " + relation);
    db.execute("CREATE TABLE " + relation + " AS FROM " + copy + " LIMIT 0");
    for (String column : required) {
      db.execute(
          "ALTER TABLE %s ALTER %s SET NOT NULL"
              .formatted(relation, DuckDbConnection.quote(column)));
    }
    db.execute(
        "CREATE UNIQUE INDEX %s ON %s (%s)"
            .formatted(
                DuckDbConnection.quote(table.table() + "$key"),
                relation,
                String.join(", ", key.stream().map(DuckDbConnection::quote).toList())));
    rest.forEach(db::execute);
    db.execute("INSERT INTO " + relation + " FROM " + copy);
  }

  /**
   * A table cannot be dropped while others refer to it, so the referring tables are made again too.
   */
  private void dropForeignKeys(TableName mirrored) {
    Set<TableName> ordered = new LinkedHashSet<>();
    referring(mirrored).forEach(table -> addAfterReferrers(table, ordered));
    List<String> statements = new ArrayList<>();
    for (TableName table : ordered) {
      statements.addAll(0, rebuilding(table, mirrored));
    }
    ordered.forEach(table -> db.execute("DROP TABLE " + db.qualified(table)));
    statements.forEach(db::execute);
  }

  private void addAfterReferrers(TableName table, Set<TableName> ordered) {
    referring(table).forEach(other -> addAfterReferrers(other, ordered));
    ordered.add(table);
  }

  /**
   * Copies a table's rows, and returns the statements that make the table again without its foreign
   * keys to {@code unreferenced}.
   */
  private List<String> rebuilding(TableName table, TableName unreferenced) {
    String definition = texts("sql", "duckdb_tables()", "true", table).get(0);
    StringJoiner kept = new StringJoiner(", ");
    StringJoiner stored = new StringJoiner(", ");
    List<String> columns =
        texts("column_name", "duckdb_columns()", "true ORDER BY column_index", table);
    List<List<Token>> items = items(definition);
    for (int i = 0; i < items.size(); i++) {
      List<Token> item = items.get(i);
      if (i < columns.size() && item.stream().noneMatch(token -> token.is("ALWAYS"))) {
        stored.add(DuckDbConnection.quote(columns.get(i)));
      }
      if (!refersTo(item, unreferenced)) {
        kept.add(definition.substring(item.get(0).start(), item.get(item.size() - 1).end()));
      }
    }
    String relation = db.qualified(table);
    String copy = db.temporaryTable("SELECT " + stored + " FROM " + relation);
    List<String> statements = new ArrayList<>();
    statements.add("CREATE TABLE " + relation + " (" + kept + ")");
    statements.addAll(indexesAndComments(table));
    statements.add("INSERT INTO " + relation + " (" + stored + ") FROM " + copy);
    return statements;
  }

  /** Splits a CREATE TABLE into its columns, which come first, and its constraints. */
  private static List<List<Token>> items(String definition) {
    List<List<Token>> items = new ArrayList<>();
    int depth = 0;
    for (Token token : Lexer.tokens(SqlText.of(definition), Syntax.DUCKDB)) {
      depth -= token.isAny(")", "]", "}") ? 1 : 0;
      if ((depth == 0 && token.is("(")) || (depth == 1 && token.is(","))) {
        items.add(new ArrayList<>());
      } else if (depth > 0) {
        items.get(items.size() - 1).add(token);
      }
      depth += token.isAny("(", "[", "{") ? 1 : 0;
    }
    return items;
  }

  /** DuckDB writes {@code FOREIGN KEY (a) REFERENCES schema.table(b)}, and only in one schema. */
  private static boolean refersTo(List<Token> item, TableName table) {
    List<Token> name =
        item.stream()
            .dropWhile(token -> !token.is("REFERENCES"))
            .takeWhile(token -> !token.is("("))
            .toList();
    return item.get(0).is("FOREIGN")
        && name.get(name.size() - 1).value().equalsIgnoreCase(table.table());
  }

  private List<String> indexesAndComments(TableName table) {
    String relation = db.qualified(table);
    String commented = "comment IS NOT NULL";
    List<String> statements = new ArrayList<>(texts("sql", "duckdb_indexes()", "true", table));
    for (String comment : texts("comment", "duckdb_tables()", commented, table)) {
      statements.add("COMMENT ON TABLE " + relation + " IS " + DuckDbConnection.literal(comment));
    }
    statements.addAll(
        0,
        db.rows(
            "SELECT column_name, comment FROM duckdb_columns() WHERE "
                + OF_TABLE
                + " AND "
                + commented,
            row ->
                "COMMENT ON COLUMN %s.%s IS %s"
                    .formatted(
                        relation,
                        DuckDbConnection.quote(row.getString(1)),
                        DuckDbConnection.literal(row.getString(2))),
            db.database(),
            table.schema(),
            table.table()));
    return statements;
  }

  private List<String> columns(TableName table, String constraintType) {
    return texts(
        "unnest(constraint_column_names)",
        "duckdb_constraints()",
        "constraint_type = " + DuckDbConnection.literal(constraintType),
        table);
  }

  private List<TableName> referring(TableName table) {
    return db.rows(
        "SELECT DISTINCT schema_name, table_name FROM duckdb_constraints()"
            + " WHERE database_name = ? AND lower(schema_name) = lower(?)"
            + " AND lower(referenced_table) = lower(?)"
            + " AND lower(table_name) <> lower(referenced_table) ORDER BY ALL",
        row -> new TableName(row.getString(1), row.getString(2)),
        db.database(),
        table.schema(),
        table.table());
  }

  private List<String> texts(String value, String function, String condition, TableName table) {
    return db.rows(
        "SELECT %s FROM %s WHERE %s AND %s".formatted(value, function, OF_TABLE, condition),
        row -> row.getString(1),
        db.database(),
        table.schema(),
        table.table());
  }
}
