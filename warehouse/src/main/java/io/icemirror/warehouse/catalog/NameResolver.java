package io.icemirror.warehouse.catalog;

import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.SyntaxException;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Resolves what users call things as DuckDB does, without regard to case. */
public final class NameResolver {
  private final DuckDbConnection db;

  public NameResolver(DuckDbConnection db) {
    this.db = db;
  }

  public static List<String> of(List<Token> parts) {
    return parts.stream().map(Token::value).toList();
  }

  /** Reads a name that was given as a string. */
  public static List<String> parse(String name) {
    try {
      TokenCursor in = new TokenCursor(SqlText.of(name), Syntax.DUCKDB);
      List<String> parts = of(in.qualifiedName("a name"));
      return in.atEnd() ? parts : List.of(name);
    } catch (SyntaxException notInSqlForm) {
      return List.of(name);
    }
  }

  public static boolean same(TableName one, TableName other) {
    return one.schema().equalsIgnoreCase(other.schema())
        && one.table().equalsIgnoreCase(other.table());
  }

  /** Returns the table or view of the target that a statement would read under this name. */
  public Optional<Relation> find(List<String> name) {
    return first(candidates(name, List.of()));
  }

  /** Returns the table or view that a view in the schema would read under this name. */
  public Optional<Relation> findFrom(String viewSchema, List<String> name) {
    return first(candidates(name, List.of(viewSchema)));
  }

  public Optional<Relation> find(TableName name) {
    return first(List.of(name));
  }

  /** Returns where in the target the name may point, best first. */
  public List<TableName> candidates(List<String> name) {
    return candidates(name, List.of());
  }

  /** Returns the full name of an object that is to be created. */
  public TableName forNew(List<String> name) {
    for (TableName candidate : candidates(name)) {
      List<String> schemas =
          db.rows(
              "SELECT schema_name FROM duckdb_schemas()"
                  + " WHERE database_name = ? AND lower(schema_name) = lower(?)",
              row -> row.getString(1),
              db.database(),
              candidate.schema());
      if (!schemas.isEmpty()) {
        return new TableName(schemas.get(0), candidate.table());
      }
    }
    throw DuckDbConnection.refusal(
        "Cannot create %s: database %s has no such schema."
            .formatted(String.join(".", name), db.database()));
  }

  private List<TableName> candidates(List<String> name, List<String> firstSchemas) {
    String last = name.get(name.size() - 1);
    boolean inTarget = name.size() > 1 && name.get(0).equalsIgnoreCase(db.database());
    List<String> schemas = new ArrayList<>();
    if (name.size() == 1) {
      schemas.addAll(firstSchemas);
      schemas.addAll(db.rows("SELECT unnest(current_schemas(false))", row -> row.getString(1)));
      schemas.add("main");
    } else if (name.size() == 2) {
      schemas.addAll(inTarget ? List.of(name.get(0), "main") : List.of(name.get(0)));
    } else if (name.size() == 3 && inTarget) {
      schemas.add(name.get(1));
    }
    return schemas.stream().distinct().map(schema -> new TableName(schema, last)).toList();
  }

  private Optional<Relation> first(List<TableName> candidates) {
    for (TableName candidate : candidates) {
      for (String listing :
          List.of(
              "SELECT schema_name, table_name AS name, NULL, database_name FROM duckdb_tables()",
              "SELECT schema_name, view_name AS name, sql, database_name FROM duckdb_views()")) {
        List<Relation> found =
            db.rows(
                listing
                    + " WHERE database_name = ? AND lower(schema_name) = lower(?)"
                    + " AND lower(name) = lower(?)",
                row ->
                    new Relation(
                        new TableName(row.getString(1), row.getString(2)), row.getString(3)),
                db.database(),
                candidate.schema(),
                candidate.table());
        if (!found.isEmpty()) {
          return Optional.of(found.get(0));
        }
      }
    }
    return Optional.empty();
  }
}
