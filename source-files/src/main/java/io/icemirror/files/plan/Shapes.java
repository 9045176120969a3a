package io.icemirror.files.plan;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.TableColumn;
import io.icemirror.files.table.PipeTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the log's table for each of the user's tables in step with its columns. */
final class Shapes {
  private final Map<ObjectName, Logged> tables = new HashMap<>();
  private final List<Operation> due = new ArrayList<>();
  private int nextId = TableKind.APPENDED.firstId();

  /** A table of the log. */
  record Logged(int id, TableShape shape) {}

  Shapes(LogState state) {
    for (TableLog table : state.tablesOf(TableKind.APPENDED)) {
      TableShape shape = table.current().shape();
      tables.put(ObjectName.of(shape.target()), new Logged(table.id(), shape));
      nextId = table.id() + 1;
    }
  }

  /** Returns the log's table as it will be once {@link #due} is logged. */
  Logged fit(PipeTable table) {
    List<TableColumn> wanted =
        table.columns().stream().filter(column -> column.type() != null).toList();
    Logged logged = tables.get(ObjectName.of(table.name()));
    if (logged == null) {
      List<Column> columns =
          IntStream.range(0, wanted.size())
              .mapToObj(
                  i ->
                      Column.of(
                          Column.FIRST_ID + 2 * i,
                          wanted.get(i).name(),
                          wanted.get(i).requireType()))
              .toList();
      logged = new Logged(nextId++, TableShape.of(table.name(), columns, List.of()));
      due.add(
          new Operation.Defined(
              logged.id(),
              List.of(new SchemaChange(SchemaChange.Kind.TABLE_CREATED, "loaded by pipes")),
              logged.shape()));
      due.add(new Operation.Emptied(logged.id(), 0, true));
    } else {
      logged = reshape(logged, wanted);
    }
    tables.put(ObjectName.of(table.name()), logged);
    return logged;
  }

  Optional<Logged> find(ObjectName name) {
    return Optional.ofNullable(tables.get(name));
  }

  /** Returns the operations that no proposal has yet. The caller clears it. */
  List<Operation> due() {
    return due;
  }

  private Logged reshape(Logged logged, List<TableColumn> wanted) {
    TableShape shape = logged.shape();
    int version = shape.version() + 1;
    int lastId = shape.lastFieldId();
    List<Column> columns = new ArrayList<>();
    List<SchemaChange> changes = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      String name = wanted.get(i).name();
      ValueType type = wanted.get(i).requireType();
      Column before = former(shape.columns(), wanted, i);
      if (before != null && before.type().equals(type)) {
        columns.add(before.named(name, name));
        if (!before.name().equals(name)) {
          changes.add(
              new SchemaChange(SchemaChange.Kind.COLUMN_RENAMED, before.name() + " to " + name));
        }
      } else {
        int id = lastId + 1;
        lastId += 2;
        columns.add(
            new Column(
                id,
                before == null ? id : before.slot(),
                name,
                name,
                type,
                version,
                0,
                null,
                before == null ? 0 : before.id()));
        changes.add(
            new SchemaChange(
                before == null ? SchemaChange.Kind.COLUMN_ADDED : SchemaChange.Kind.COLUMN_RETYPED,
                name + " " + type));
      }
    }
    List<Column> retired = new ArrayList<>(shape.retired());
    for (Column old : shape.columns()) {
      if (columns.stream().noneMatch(column -> column.id() == old.id())) {
        retired.add(old.retiredAt(version));
      }
      if (columns.stream().noneMatch(column -> column.slot() == old.slot())) {
        changes.add(new SchemaChange(SchemaChange.Kind.COLUMN_DROPPED, old.name()));
      }
    }
    if (changes.isEmpty()) {
      return logged;
    }
    TableShape next =
        new TableShape(
            version,
            shape.source(),
            shape.target(),
            columns,
            retired,
            List.of(),
            1,
            true,
            lastId,
            List.of());
    due.add(new Operation.Defined(logged.id(), changes, next));
    return new Logged(logged.id(), next);
  }

  /**
   * Returns the column of this name or else, if only a name changed at this place, the one that was
   * there.
   */
  private static @Nullable Column former(List<Column> old, List<TableColumn> wanted, int index) {
    for (Column column : old) {
      if (column.name().equals(wanted.get(index).name())) {
        return column;
      }
    }
    Column there = old.size() == wanted.size() ? old.get(index) : null;
    return there != null
            && there.type().equals(wanted.get(index).type())
            && wanted.stream().noneMatch(column -> column.name().equals(there.name()))
        ? there
        : null;
  }
}
