package io.icemirror.duckdb;

import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.ViewPlan;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.targetsql.rows.ViewSql;
import java.util.ArrayList;
import java.util.List;

/**
 * The DDL of {@code $live} and {@code $changes}.
 *
 * <p>Each view runs the query whose text a macro holds. A refresh replaces only that text, which
 * DuckDB neither parses nor binds until the view is read, so it costs little even for many tables.
 */
final class ViewDdl {
  private static final DuckDbDialect SQL = DuckDbDialect.INSTANCE;
  static final List<String> SUFFIXES = List.of(TableName.LIVE, TableName.CHANGES);

  private ViewDdl() {}

  static List<String> drop(AppliedTable table) {
    List<String> statements = new ArrayList<>();
    for (String suffix : SUFFIXES) {
      statements.add("DROP VIEW IF EXISTS " + SQL.table(table.name().withSuffix(suffix)));
      statements.add(
          "DROP MACRO IF EXISTS " + DuckDbConnection.CATALOG + "." + macro(table.id(), suffix));
    }
    return statements;
  }

  /** Returns the statements that set the views' queries, and make the views if {@code create}. */
  static List<String> write(ViewSql sql, ViewPlan.Views views, boolean create) {
    TableName name = views.shape().target();
    List<String> statements = new ArrayList<>();
    for (String suffix : SUFFIXES) {
      // The view's own schema is searched first. Naming it would fail in a file of the same name.
      String query =
          suffix.equals(TableName.LIVE)
              ? sql.live(SQL.name(name.table()), views)
              : sql.changes(views);
      String macro = macro(views.table(), suffix);
      statements.add(
          "CREATE OR REPLACE MACRO "
              + DuckDbConnection.CATALOG
              + "."
              + macro
              + "() AS "
              + SQL.text(query));
      if (create) {
        statements.add(
            "CREATE OR REPLACE VIEW %s AS SELECT * FROM query(%s())"
                .formatted(SQL.table(name.withSuffix(suffix)), macro));
      }
    }
    return statements;
  }

  private static String macro(int table, String suffix) {
    return DuckDbConnection.SCHEMA + "." + suffix.substring(1) + "_" + table;
  }
}
