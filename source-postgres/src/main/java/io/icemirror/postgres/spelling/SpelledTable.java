package io.icemirror.postgres.spelling;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.schema.Tracked;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A mirrored table with columns whose text depends on the catalog.
 *
 * @param naming the columns that name objects of these {@code kinds}
 * @param monetary the columns that hold amounts as text
 */
public record SpelledTable(
    Tracked tracked, List<Column> naming, Set<ObjectKind> kinds, List<Column> monetary) {
  private static final String INNER_TYPES =
      """
      WITH RECURSIVE used (declared, type) AS (
        SELECT type, type::oid FROM unnest(?::int8[]) type
        UNION SELECT declared, inner_type FROM used, LATERAL (SELECT * FROM pg_type WHERE oid = type OFFSET 0) t, LATERAL (
          VALUES (t.typbasetype), (t.typelem)
          UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
          UNION ALL SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid OR rngmultitypid = t.oid) i (inner_type)
         WHERE inner_type <> 0)
      SELECT declared, typname FROM used JOIN pg_type ON oid = type WHERE oid < 16384
      """;

  /** Returns those of the mirrored tables that have such columns. */
  public static List<SpelledTable> among(List<Tracked> tables, Connection connection)
      throws SQLException {
    List<Tracked> mirrored = tables.stream().filter(Tracked::mirrored).toList();
    long[] declared =
        mirrored.stream()
            .flatMap(table -> table.table().columns().stream())
            .mapToLong(Attribute::declaredType)
            .distinct()
            .toArray();
    Map<Long, List<String>> inner = new HashMap<>();
    Queries.list(
            connection,
            INNER_TYPES,
            row -> Map.entry(row.getLong(1), row.getString(2)),
            (Object) declared)
        .stream()
        .filter(
            use -> use.getValue().equals("money") || ObjectKind.namedBy(use.getValue()).isPresent())
        .forEach(
            use ->
                inner.computeIfAbsent(use.getKey(), key -> new ArrayList<>()).add(use.getValue()));
    return mirrored.stream()
        .map(table -> of(table, inner))
        .filter(table -> !table.columns().isEmpty())
        .toList();
  }

  private static SpelledTable of(Tracked table, Map<Long, List<String>> inner) {
    List<Column> naming = new ArrayList<>();
    List<Column> monetary = new ArrayList<>();
    Set<ObjectKind> kinds = EnumSet.noneOf(ObjectKind.class);
    for (Attribute attribute : table.table().liveColumns()) {
      List<String> types = inner.get(attribute.declaredType());
      int field = table.origin().fieldOf(attribute.number());
      if (types == null || field == 0) {
        continue;
      }
      Column column = table.shape().field(field);
      List<ObjectKind> named =
          types.stream().flatMap(type -> ObjectKind.namedBy(type).stream()).toList();
      if (!named.isEmpty()) {
        kinds.addAll(named);
        naming.add(column);
      }
      if (types.contains("money") && column.type().kind() == ValueType.Kind.STRING) {
        monetary.add(column);
      }
    }
    return new SpelledTable(table, naming, kinds, monetary);
  }

  List<Column> columns() {
    List<Column> all = new ArrayList<>(naming);
    monetary.stream().filter(column -> !naming.contains(column)).forEach(all::add);
    return all;
  }

  /** Returns whether a delete that has such a value in another spelling would miss its row. */
  boolean findsRowsByText() {
    TableShape shape = tracked.shape();
    return shape.key().isEmpty()
        || columns().stream().anyMatch(column -> shape.key().contains(column.id()));
  }
}
