package io.icemirror.warehouse.catalog;

import io.icemirror.core.model.TableName;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.error.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the target's tables and views by DuckDB's own rules, as a query would. */
public final class RelationLookup {
  private final DuckDbConnection db;

  public RelationLookup(DuckDbConnection db) {
    this.db = db;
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

  /** Returns the name of a new object, with its schema spelled as the target has it. */
  public TableName inExistingSchema(TableName name) {
    List<String> schemas =
        db.rows(
            "SELECT schema_name FROM duckdb_schemas()"
                + " WHERE database_name = ? AND lower(schema_name) = lower(?)",
            row -> row.getString(1),
            db.database(),
            name.schema());
    if (schemas.isEmpty()) {
      throw SqlError.DOES_NOT_EXIST.because(
          "Cannot create %s: the target has no schema %s.".formatted(name, name.schema()));
    }
    return new TableName(schemas.get(0), name.table());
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
