package io.icemirror.duckdb;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.ApplyPlan;
import io.icemirror.core.plan.ShapeDiff;
import io.icemirror.core.plan.TableStep;
import io.icemirror.targetsql.rows.Projection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The DDL of one apply. Tables first give up their old names and then take their new ones, and so
 * do columns, so that names can be swapped.
 */
final class TableDdl {
  private static final DuckDbDialect SQL = DuckDbDialect.INSTANCE;

  private TableDdl() {}

  static List<String> remove(ApplyPlan.Removal removal) {
    AppliedTable table = removal.table();
    List<String> statements = new ArrayList<>(ViewDdl.drop(table));
    if (removal.keepAs() == null) {
      statements.add("DROP TABLE " + SQL.table(table.name()));
    } else if (!removal.keepAs().equals(table.name())) {
      statements.add(rename(table.name(), removal.keepAs()));
    }
    return statements;
  }

  /** Returns the first phase, which changes the columns and frees the table's old name. */
  static List<String> leave(TableStep step) {
    AppliedTable before = step.before();
    if (before == null) {
      return List.of();
    }
    List<String> statements = new ArrayList<>(ViewDdl.drop(before));
    String alter = "ALTER TABLE " + SQL.table(before.name()) + " ";
    columnChanges(before.shape(), step.after().shape())
        .forEach(change -> statements.add(alter + change));
    if (!before.name().equals(step.after().name())) {
      statements.add(rename(before.name(), aside(before)));
    }
    return statements;
  }

  /** Returns the second phase, after which the table has its new name and comments. */
  static List<String> arrive(TableStep step) {
    return Stream.concat(place(step).stream(), comment(step).stream()).toList();
  }

  private static List<String> place(TableStep step) {
    AppliedTable before = step.before();
    TableName name = step.after().name();
    String createSchema = "CREATE SCHEMA IF NOT EXISTS " + SQL.schema(name.schema());
    if (before == null) {
      String columns =
          step.after().shape().columns().stream()
              .map(TableDdl::definition)
              .collect(Collectors.joining(", "));
      return List.of(createSchema, "CREATE TABLE " + SQL.table(name) + " (" + columns + ")");
    }
    if (before.name().equals(name)) {
      return List.of();
    }
    if (staysInSchema(before, step.after())) {
      return List.of(rename(aside(before), name));
    }
    // DuckDB cannot move a table to another schema.
    return List.of(
        createSchema,
        "CREATE TABLE " + SQL.table(name) + " AS SELECT * FROM " + SQL.table(aside(before)),
        "DROP TABLE " + SQL.table(aside(before)));
  }

  /** Only what has changed is written, so a user's own comments stay. A copy starts with none. */
  private static List<String> comment(TableStep step) {
    AppliedTable before = step.before();
    TableShape shape = step.after().shape();
    Comments had =
        before != null && staysInSchema(before, step.after())
            ? before.shape().comments()
            : Comments.NONE;
    String table = SQL.table(shape.target());
    List<String> statements = new ArrayList<>();
    if (!Objects.equals(had.table(), shape.comments().table())) {
      statements.add(comment("TABLE " + table, Optional.ofNullable(shape.comments().table())));
    }
    for (Column column : shape.columns()) {
      Optional<String> text = shape.comments().on(column);
      if (!text.equals(had.on(column))) {
        statements.add(comment("COLUMN " + table + "." + SQL.name(column.name()), text));
      }
    }
    return statements;
  }

  private static String comment(String object, Optional<String> text) {
    return "COMMENT ON " + object + " IS " + text.map(SQL::text).orElse("NULL");
  }

  private static boolean staysInSchema(AppliedTable before, AppliedTable after) {
    return DuckDbDialect.folded(before.name().schema())
        .equals(DuckDbDialect.folded(after.name().schema()));
  }

  private static List<String> columnChanges(TableShape before, TableShape after) {
    ShapeDiff diff = ShapeDiff.between(before, after);
    List<String> changes = new ArrayList<>();
    Stream.concat(diff.renamed().stream().map(ShapeDiff.Pair::before), diff.dropped().stream())
        .forEach(old -> changes.add("RENAME COLUMN " + SQL.name(old.name()) + " TO " + aside(old)));
    for (ShapeDiff.Pair pair : diff.renamed()) {
      changes.add("RENAME COLUMN " + aside(pair.before()) + " TO " + SQL.name(pair.after().name()));
    }
    for (Column column : diff.added()) {
      changes.add("ADD COLUMN " + definition(column));
      if (column.initial() != null || column.castFrom() != 0) {
        // A DEFAULT would stay on the column, and DuckDB backfills some by an UPDATE.
        changes.add(recompute(after, column, before.version()));
      }
    }
    diff.retyped().forEach(pair -> changes.add(recompute(after, pair.after(), before.version())));
    diff.dropped().forEach(old -> changes.add("DROP COLUMN " + aside(old)));
    return changes;
  }

  private static String recompute(TableShape shape, Column column, int version) {
    String name = SQL.name(column.name());
    return "ALTER COLUMN %s SET DATA TYPE %s USING %s"
        .formatted(
            name,
            SQL.type(column.type()),
            Projection.value(SQL, shape, column, version, stored -> name));
  }

  private static String definition(Column column) {
    return SQL.name(column.name()) + " " + SQL.type(column.type());
  }

  private static String rename(TableName from, TableName to) {
    return "ALTER TABLE " + SQL.table(from) + " RENAME TO " + SQL.name(to.table());
  }

  private static TableName aside(AppliedTable table) {
    return new TableName(table.name().schema(), "icemirror$aside_" + table.id());
  }

  private static String aside(Column column) {
    return SQL.name("icemirror$aside_" + column.slot());
  }
}
