package io.icemirror.duckdb;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.sql.Dialect;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;

/** DuckDB's SQL. */
public final class DuckDbDialect implements Dialect {
  public static final DuckDbDialect INSTANCE = new DuckDbDialect();

  private DuckDbDialect() {}

  /** Returns a name as DuckDB compares it: without regard to case, for ASCII letters only. */
  public static String folded(String name) {
    StringBuilder folded = new StringBuilder(name);
    for (int i = 0; i < name.length(); i++) {
      if (name.charAt(i) < 128) {
        folded.setCharAt(i, Character.toLowerCase(name.charAt(i)));
      }
    }
    return folded.toString();
  }

  @Override
  public String name(String logName) {
    return '"' + logName.replace("\"", "\"\"") + '"';
  }

  /** Names the catalog too, since a schema may be called {@code temp} or {@code system}. */
  public String schema(String schema) {
    return Database.CATALOG + "." + name(schema);
  }

  /** Returns the name for statements. A stored view must not use it: clients name the catalog. */
  @Override
  public String table(TableName name) {
    return schema(name.schema()) + "." + name(name.table());
  }

  @Override
  public String text(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  @Override
  public String type(ValueType type) {
    String element =
        switch (type.kind()) {
          case BOOLEAN,
              SMALLINT,
              FLOAT,
              DOUBLE,
              DATE,
              TIME,
              TIMESTAMP,
              TIMESTAMPTZ,
              INTERVAL,
              UUID ->
              type.kind().name();
          case INT -> "INTEGER";
          case LONG -> "BIGINT";
          case DECIMAL -> "DECIMAL(" + type.precision() + "," + type.scale() + ")";
          case STRING -> "VARCHAR";
          case JSON, JSONB -> "JSON";
          case BINARY -> "BLOB";
        };
    return type.list() ? element + "[]" : element;
  }

  @Override
  public String constant(JsonNode initial, ValueType type) {
    String value;
    if (initial.isNull()) {
      value = "NULL";
    } else if (type.list()) {
      StringJoiner elements = new StringJoiner(", ", "[", "]");
      initial.forEach(element -> elements.add(constant(element, type.element())));
      value = elements.toString();
    } else {
      value = text(initial.asText());
      value = type.kind() == Kind.BINARY ? "from_hex(" + value + ")" : value;
    }
    return "CAST(" + value + " AS " + type(type) + ")";
  }

  @Override
  public String cast(String value, ValueType from, ValueType to) {
    // A plain cast between the two would follow the time zone of whoever reads the view.
    if (from.kind() != to.kind()
        && Set.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ).containsAll(List.of(from.kind(), to.kind()))) {
      return to.list()
          ? "list_transform(" + value + ", lambda e: timezone('UTC', e))"
          : "timezone('UTC', " + value + ")";
    }
    return "CAST(" + value + " AS " + type(to) + ")";
  }

  @Override
  public String comparable(String value, ValueType type) {
    if (type.kind() != Kind.FLOAT && type.kind() != Kind.DOUBLE) {
      return value;
    }
    return type.list()
        ? "replace(CAST(" + value + " AS VARCHAR), '-nan', 'nan')"
        : "row(%s, %1$s = 0 AND signbit(%1$s))".formatted(value);
  }

  @Override
  public boolean writesAreObservable() {
    return false;
  }

  @Override
  public String scratchTable(String name) {
    return "temp.main." + name(name);
  }

  @Override
  public String createScratch(String scratchTable, String columnDefinitions) {
    return "CREATE OR REPLACE TEMP TABLE " + scratchTable + " (" + columnDefinitions + ")";
  }
}
