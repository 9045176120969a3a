package io.icemirror.postgres.expression;

import io.icemirror.core.model.TableName;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.SourceTable;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The {@code where} settings of one table, all of which a mirrored row meets.
 *
 * @param table the OID
 * @param names those that a condition may qualify a column by: first the table's own, then those
 *     that it has its rules from
 * @param columns those whose names occur in the conditions; no other can be read
 */
public record RowFilter(
    long table, List<String> names, List<String> conditions, List<Operand> columns) {
  /** A column, as it was described at the place in the stream where the filter is applied. */
  public record Operand(int number, String name, long type, long collation) {}

  /** Lets every row through. */
  public static final RowFilter NONE = new RowFilter(0, List.of(), List.of(), List.of());

  public static RowFilter of(
      SourceTable table, List<TableName> ruleNames, List<String> conditions) {
    if (conditions.isEmpty()) {
      return NONE;
    }
    return new RowFilter(
        table.oid(),
        Stream.concat(Stream.of(table.name()), ruleNames.stream().map(TableName::table))
            .distinct()
            .toList(),
        conditions,
        table.liveColumns().stream()
            .filter(
                column ->
                    conditions.stream()
                        .anyMatch(text -> ExpressionText.mentions(text, column.name())))
            .map(
                column ->
                    new Operand(
                        column.number(), column.name(), column.declaredType(), column.collation()))
            .toList());
  }

  /** Returns the name that the table must have for a condition to be read. */
  String qualifierIn(String condition) {
    return names.stream()
        .filter(name -> ExpressionText.qualifiesBy(condition, name))
        .findFirst()
        .orElse(names.get(0));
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
    List<PrintedExpression> checked = new ArrayList<>();
    for (String condition : conditions) {
      checked.add(new FilterCheck(connection, this, condition).run());
    }
    return new CheckedFilter(this, checked);
  }
}
