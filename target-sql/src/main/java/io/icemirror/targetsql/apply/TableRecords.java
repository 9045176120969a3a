package io.icemirror.targetsql.apply;

import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.ApplyPlan;
import io.icemirror.core.plan.TableStep;
import io.icemirror.core.plan.TargetState;
import io.icemirror.core.storage.Json;
import io.icemirror.targetsql.jdbc.Jdbc;
import io.icemirror.targetsql.rows.Dialect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The target's record of each table: its shape, and the position of its rows. */
public record TableRecords(Jdbc jdbc, OwnTables tables) {
  /** Returns the recorded tables by id, whether or not they still exist. */
  public Map<Integer, AppliedTable> read() {
    Map<Integer, AppliedTable> recorded = new TreeMap<>();
    jdbc.rows(
            "SELECT ID, %s, SHAPE FROM %s".formatted(tables.positionColumn(), tables.records()),
            row ->
                new AppliedTable(
                    row.getInt(1), Json.read(row.getString(3), TableShape.class), row.getLong(2)))
        .forEach(table -> recorded.put(table.id(), table));
    return recorded;
  }

  /** Takes the records from the state before the plan to the one after it. */
  void write(TargetState before, ApplyPlan plan) {
    Set<Integer> deleted = new TreeSet<>();
    plan.removals().forEach(removal -> deleted.add(removal.table().id()));
    List<String> inserted = new ArrayList<>();
    Map<Long, List<Integer>> moved = new TreeMap<>();
    for (TableStep step : plan.allSteps()) {
      AppliedTable table = step.after();
      if (step.reshapes()) {
        deleted.add(table.id());
        inserted.add(values(table));
      } else {
        moved.computeIfAbsent(table.position(), position -> new ArrayList<>()).add(table.id());
      }
    }
    deleted.retainAll(before.tables().keySet());
    forget(deleted);
    Inserts.run(jdbc, tables.records(), inserted);
    moved.forEach(
        (position, ids) ->
            jdbc.execute(
                "UPDATE %s SET %s = %d%s"
                    .formatted(tables.records(), tables.positionColumn(), position, where(ids))));
  }

  void forget(Collection<Integer> ids) {
    if (!ids.isEmpty()) {
      jdbc.execute("DELETE FROM " + tables.records() + where(ids));
    }
  }

  private String values(AppliedTable table) {
    Dialect sql = tables.dialect();
    StringJoiner values = new StringJoiner(", ").add(Integer.toString(table.id()));
    if (tables.namesTables()) {
      values.add(sql.text(table.name().schema())).add(sql.text(table.name().table()));
    }
    return values
        .add(Long.toString(table.position()))
        .add(sql.text(Json.write(table.shape())))
        .toString();
  }

  private static String where(Collection<Integer> ids) {
    return ids.stream()
        .sorted()
        .map(String::valueOf)
        .collect(Collectors.joining(", ", " WHERE ID IN (", ")"));
  }
}
