package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.Generation;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.expression.Formula;
import io.icemirror.postgres.expression.RowFilter;
import io.icemirror.postgres.expression.UnusableExpressionException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Finds the filters and generated columns that cannot be followed. */
public final class ExpressionCheck {
  private static final String FULL =
      "Give it REPLICA IDENTITY FULL, which a virtual column or another publication's column list prevents";

  private final Connection connection;
  private final SourceTable table;
  private final @Nullable Origin before;
  private final ColumnRules rules;
  private final RowFilter filter;

  private ExpressionCheck(
      Connection connection, SourceConfig config, SourceTable table, @Nullable Origin before) {
    this.connection = connection;
    this.table = table;
    this.before = before;
    List<TableName> names = new ArrayList<>(table.ancestors());
    names.add(table.tableName());
    if (before != null) {
      names.addAll(before.tableNames());
    }
    rules = ColumnRules.of(config, names);
    filter = Filters.of(config, names, table);
  }

  /**
   * Returns why a table is refused, with the remedy; empty if it is in order.
   *
   * @param before what the log remembers of the table, if anything
   */
  public static Optional<String> refusal(
      Connection connection,
      InstalledNames names,
      SourceConfig config,
      SourceTable table,
      @Nullable Origin before)
      throws SQLException {
    try {
      return new ExpressionCheck(connection, config, table, before).refusal(names);
    } catch (UnusableExpressionException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  private Optional<String> refusal(InstalledNames names)
      throws SQLException, UnusableExpressionException {
    List<String> filtered = filter.check(connection).inputs();
    boolean superuser =
        "on".equals(connection.unwrap(PGConnection.class).getParameterStatus("is_superuser"));
    for (Leaf leaf : table.leaves()) {
      for (Formula formula : superuser ? List.<Formula>of() : Formula.of(table, leaf)) {
        if (filtered.contains(formula.column()) || isMirrored(formula.column())) {
          formula.requireSafe(connection, names);
        }
      }
      Optional<String> unidentified =
          leaf.published() && !leaf.full() ? needsWholeRows(leaf, filtered) : Optional.empty();
      if (unidentified.isPresent()) {
        return unidentified;
      }
    }
    return Optional.empty();
  }

  /** Returns what is amiss with a leaf whose updates and deletes carry only the key. */
  private Optional<String> needsWholeRows(Leaf leaf, List<String> filtered) {
    List<String> key =
        table.liveColumns().stream()
            .filter(column -> table.key().contains(column.number()))
            .map(Attribute::name)
            .toList();
    return key.stream()
        .filter(column -> leaf.generationOf(column).isPresent())
        .map(
            column ->
                "Its key has the generated column %s, which Postgres streams only from version 18 on. %s."
                    .formatted(column, FULL))
        .findFirst()
        .or(
            () ->
                filtered.stream()
                    .filter(
                        column ->
                            !key.containsAll(
                                leaf.generationOf(column)
                                    .map(Generation::inputs)
                                    .orElse(List.of(column))))
                    .map(
                        column ->
                            "Its where reads %s, but its updates and deletes carry only the key. %s, or filter by the key alone."
                                .formatted(column, FULL))
                    .findFirst());
  }

  private boolean isMirrored(String name) {
    List<String> names = new ArrayList<>(List.of(name));
    for (Attribute column : table.liveColumns()) {
      Origin.Track track = before == null ? null : before.tracks().get(column.number());
      if (track != null && column.name().equals(name)) {
        names.addAll(track.names());
      }
    }
    return rules.admits(names);
  }
}
