package io.icemirror.postgres.expression;

import io.icemirror.core.model.Json;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.StoredText;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The {@code where} settings of one table, all of which a mirrored row meets.
 *
 * @param table the OID
 * @param name the table's own name, by which a condition may qualify a column
 * @param columns those whose names occur in the conditions; no other can be read
 */
public record RowFilter(long table, String name, List<String> conditions, List<Operand> columns) {
  /** A column, as it was described at the place in the stream where the filter is applied. */
  public record Operand(int number, String name, long type) {}

  /** Lets every row through. */
  public static final RowFilter NONE = new RowFilter(0, "", List.of(), List.of());

  public static RowFilter of(SourceTable table, List<String> conditions) {
    return of(
        table.oid(),
        table.name(),
        conditions,
        table.liveColumns().stream()
            .map(column -> new Operand(column.number(), column.name(), column.declaredType()))
            .toList());
  }

  /** Returns the filter over the columns that a table has now. It needs nothing installed. */
  public static RowFilter read(Connection connection, long table, List<String> conditions)
      throws SQLException {
    return of(
        table,
        Queries.first(
                connection,
                "SELECT %s FROM pg_class WHERE oid = ?::oid".formatted(StoredText.of("relname")),
                row -> StoredText.read(row, 1),
                table)
            .orElse("gone"),
        conditions,
        Queries.list(
            connection,
            "SELECT attnum, %s, atttypid::int8 FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped ORDER BY 1"
                .formatted(StoredText.of("attname")),
            row -> new Operand(row.getInt(1), StoredText.read(row, 2), row.getLong(3)),
            table));
  }

  private static RowFilter of(long table, String name, List<String> conditions, List<Operand> all) {
    if (conditions.isEmpty()) {
      return NONE;
    }
    return new RowFilter(
        table,
        name,
        conditions,
        all.stream()
            .filter(
                column ->
                    conditions.stream().anyMatch(text -> SqlText.mentions(text, column.name())))
            .toList());
  }

  public boolean hidesRows() {
    return !conditions.isEmpty();
  }

  /**
   * Returns a text that changes when other rows may pass; empty if all do. The log keeps this in
   * place of the conditions, which may spell a hidden value.
   */
  public String digest() {
    return hidesRows()
        ? UUID.nameUUIDFromBytes(
                Json.write(List.of(conditions, columns)).getBytes(StandardCharsets.UTF_8))
            .toString()
        : "";
  }

  /** Has Postgres check the conditions. The connection must not be in a read-only transaction. */
  public CheckedFilter check(Connection connection)
      throws SQLException, UnusableExpressionException {
    List<Expression> checked = new ArrayList<>();
    for (String condition : conditions) {
      checked.add(new FilterCheck(connection, this, condition).run());
    }
    return new CheckedFilter(this, checked);
  }

  /** Returns why the conditions refuse the table, with the remedy; empty if they are in order. */
  public Optional<String> objection(Connection connection) throws SQLException {
    try {
      check(connection);
      return Optional.empty();
    } catch (UnusableExpressionException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }
}
