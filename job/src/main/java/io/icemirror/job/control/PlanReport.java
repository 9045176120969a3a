package io.icemirror.job.control;

import io.icemirror.core.model.TableName;
import io.icemirror.job.output.TextTable;
import io.icemirror.postgres.schema.TablePlan;
import io.icemirror.postgres.schema.TablePlan.ColumnPlan;
import io.icemirror.targetsql.SqlTargetFactory;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;

/** Prints the plan: a line for each table, and one below it for each column of note. */
public final class PlanReport {
  private PlanReport() {}

  public static void print(List<TablePlan> tables, SqlTargetFactory target, PrintWriter out) {
    for (TablePlan table : tables) {
      out.println("plan     " + TextTable.printable(table.source() + describe(table, target)));
      for (ColumnPlan column : table.columns()) {
        out.println("           " + TextTable.printable(describe(column)));
      }
    }
  }

  private static String describe(TablePlan table, SqlTargetFactory target) {
    if (table.refused()) {
      return ": refused, as said below";
    }
    TableName name = table.target();
    return " -> %s: %s%s"
        .formatted(
            new TableName(target.targetName(name.schema()), target.targetName(name.table())),
            table.key().isEmpty() ? "no key" : "key (" + String.join(", ", table.key()) + ")",
            table.conditions().stream()
                .map(condition -> ", where " + condition)
                .collect(Collectors.joining()));
  }

  private static String describe(ColumnPlan column) {
    return "%s %s%s: %s"
        .formatted(
            column.name(),
            column.declared(),
            column.type() == null
                ? ""
                : " -> " + column.type().toString().replace("string", "text"),
            String.join(", ", column.remarks()));
  }
}
