package io.icemirror.duckdb.engine;

import java.util.List;
import java.util.Optional;

/** A column of a relation, with DuckDB's name for its type. */
public record RelationColumn(String name, String type) {
  public String quoted() {
    return DuckDbConnection.quote(name);
  }

  /** Returns the field with this name; DuckDB ignores case. */
  public static Optional<RelationColumn> named(List<RelationColumn> fields, String name) {
    return fields.stream().filter(field -> field.name.equalsIgnoreCase(name)).findFirst();
  }
}
