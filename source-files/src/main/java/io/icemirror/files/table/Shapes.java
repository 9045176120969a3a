package io.icemirror.files.table;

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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The log's table for each of the user's tables, and how to bring it in step with their columns.
 */
public final class Shapes {
  private final Map<ObjectName, Logged> tables = new HashMap<>();
  private int nextId = TableKind.APPENDED.firstId();

  /** A table of the log. */
  public record Logged(int id, TableShape shape) {}

  public Shapes(LogState state) {
    for (TableLog table : state.tablesOf(TableKind.APPENDED)) {
      TableShape shape = table.current().shape();
      tables.put(ObjectName.of(shape.target()), new Logged(table.id(), shape));
      nextId = table.id() + 1;
    }
  }

  public Optional<Logged> find(ObjectName name) {
    return Optional.ofNullable(tables.get(name));
  }

  /** Returns the version of the log's shape; -1 if the log lacks the table. */
  public int version(PipeTable table) {
    return find(ObjectName.of(table.name())).map(logged -> logged.shape().version()).orElse(-1);
  }

  /** Returns the log's table, if it has just these columns. */
  public Optional<Logged> fitting(PipeTable table) {
    List<Operation> due = new ArrayList<>();
    Logged logged = plan(table, List.of(), due);
    return due.isEmpty() ? Optional.of(logged) : Optional.empty();
  }

  /**
   * Returns the columns that may have been renamed, or may as well have been added in place of
   * dropped ones. A target's catalog shows the two alike when they are the table's last columns.
   */
  public List<TableColumn> doubtful(PipeTable table) {
    List<TableColumn> wanted = fillable(table);
    List<Column> old =
        find(ObjectName.of(table.name())).map(logged -> logged.shape().columns()).orElse(List.of());
    return IntStream.range(0, wanted.size())
        .filter(i -> isDoubtful(old, wanted, i))
        .mapToObj(wanted::get)
        .toList();
  }

  /**
   * Takes the table's columns, and returns the log's table as it will be with the operations that
   * this adds to {@code due}. It is the only method that changes this object.
   *
   * @param renamed the {@link #doubtful} columns that are not new
   */
  public Logged fit(PipeTable table, List<String> renamed, List<Operation> due) {
    Logged logged = plan(table, renamed, due);
    tables.put(ObjectName.of(table.name()), logged);
    nextId = Math.max(nextId, logged.id() + 1);
    return logged;
  }

  private Logged plan(PipeTable table, List<String> renamed, List<Operation> due) {
    List<TableColumn> wanted = fillable(table);
    Logged logged = tables.get(ObjectName.of(table.name()));
    if (logged != null) {
      return reshape(logged, wanted, renamed, due);
    }
    List<Column> columns =
        IntStream.range(0, wanted.size())
            .mapToObj(
                i ->
                    Column.of(
                        Column.FIRST_ID + 2 * i, wanted.get(i).name(), wanted.get(i).requireType()))
            .toList();
    TableShape shape = TableShape.of(table.name(), columns, List.of());
    due.add(
        new Operation.Defined(
            nextId,
            List.of(new SchemaChange(SchemaChange.Kind.TABLE_CREATED, "loaded by pipes")),
            shape));
    due.add(new Operation.Emptied(nextId, 0, true));
    return new Logged(nextId, shape);
  }

  private static List<TableColumn> fillable(PipeTable table) {
    return table.columns().stream().filter(column -> column.type() != null).toList();
  }

  private static Logged reshape(
      Logged logged, List<TableColumn> wanted, List<String> renamed, List<Operation> due) {
    TableShape shape = logged.shape();
    int version = shape.version() + 1;
    int lastId = shape.lastFieldId();
    List<Column> columns = new ArrayList<>();
    List<SchemaChange> changes = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      String name = wanted.get(i).name();
      ValueType type = wanted.get(i).requireType();
      Column before = former(shape.columns(), wanted, i);
      if (isDoubtful(shape.columns(), wanted, i) && !renamed.contains(name)) {
        before = null;
      }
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

  /** A column is added at the end, so one that stands before an old column was renamed. */
  private static boolean isDoubtful(List<Column> old, List<TableColumn> wanted, int index) {
    return former(old, wanted, index) != null
        && wanted.subList(index, wanted.size()).stream()
            .noneMatch(
                later -> old.stream().anyMatch(column -> column.name().equals(later.name())));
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
