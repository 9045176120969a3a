package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.config.TableSpec;
import io.icemirror.postgres.expression.RowFilter;
import java.util.List;
import java.util.Objects;

/** Finds the {@code where} settings of a table. Like column rules, they outlast a rename. */
public final class Filters {
  private Filters() {}

  public static RowFilter of(SourceConfig config, Origin origin) {
    return of(config, origin, origin.table());
  }

  /** Returns the filter over a newer description of the table. */
  public static RowFilter of(SourceConfig config, Origin origin, SourceTable table) {
    return of(config, origin.tableNames(), table);
  }

  static RowFilter of(SourceConfig config, List<TableName> names, SourceTable table) {
    return RowFilter.of(table, names, conditions(config, names));
  }

  /**
   * Returns the conditions of every item that matches one of a table's names, in no item's order.
   */
  public static List<String> conditions(SourceConfig config, List<TableName> names) {
    return config.tables().stream()
        .filter(spec -> spec.where() != null && names.stream().anyMatch(spec.pattern()::matches))
        .map(TableSpec::where)
        .map(Objects::requireNonNull)
        .distinct()
        .sorted()
        .toList();
  }
}
