package io.icemirror.snowflake.apply;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.OwnObjects;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.dialect.SnowflakeDialect;
import io.icemirror.targetsql.rows.Projection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How one target table's columns get from one shape to the next. Names here are exact. */
final class ColumnChanges {
  private static final Pattern PRECISION = Pattern.compile("NUMBER\\((\\d+),");

  private final SnowflakeDialect dialect;
  private final TableShape before;
  private final TableShape after;
  private final TableName table;

  /** The name that each column of the new shape has while the rows are written, by field id. */
  private final Map<Integer, String> working = new HashMap<>();

  private final List<Column> hidden = new ArrayList<>();
  private final List<Column> widened = new ArrayList<>();
  private final Set<String> dropped = new LinkedHashSet<>();

  ColumnChanges(SnowflakeDialect dialect, TableShape before, TableShape after) {
    this.dialect = dialect;
    this.before = before;
    this.after = after;
    this.table = Quoting.fold(before.target());
    Map<Integer, Column> formers = new HashMap<>();
    for (Column former : before.columns()) {
      formers.put(former.slot(), former);
      dropped.add(Quoting.fold(former.name()));
    }
    for (Column column : after.columns()) {
      Column former = formers.get(column.slot());
      boolean widens = former != null && dialect.widens(former.type(), column.type());
      if (former != null && dialect.keepsColumn(former.type(), column.type())) {
        working.put(column.id(), Quoting.fold(former.name()));
        dropped.remove(Quoting.fold(former.name()));
      } else {
        working.put(column.id(), OwnObjects.NEW + column.id());
        hidden.add(column);
      }
      if (widens) {
        widened.add(column);
      }
    }
  }

  /** Returns the new shape with the names that the table has during the transaction. */
  TableShape workingShape() {
    return new TableShape(
        after.version(),
        after.source(),
        before.target(),
        after.columns().stream().map(this::working).toList(),
        after.retired(),
        after.key(),
        after.keySince(),
        after.wholeRows(),
        after.lastFieldId(),
        after.notes());
  }

  /** A column that keeps its name keeps the log's spelling, by which the partition's is known. */
  private Column working(Column column) {
    return workingName(column).equals(Quoting.fold(column.name()))
        ? column
        : column.named(workingName(column), column.sourceName());
  }

  /** Adds and widens columns, and removes the hidden ones of an attempt that went another way. */
  void expand(SnowflakeConnection connection) {
    Map<String, String> present = connection.columnsOf(table);
    String alter = "ALTER " + dialect.tableKeyword() + " " + Quoting.name(table);
    for (String name : present.keySet()) {
      if (name.startsWith(OwnObjects.NEW)
          && !working.containsValue(name)
          && !dropped.contains(name)) {
        connection.execute(alter + " DROP COLUMN IF EXISTS " + Quoting.name(name));
      }
    }
    for (Column column : after.columns()) {
      String name = Quoting.fold(column.name());
      if (present.containsKey(name) && !working.containsValue(name) && !dropped.contains(name)) {
        throw new MirrorException(
            MirrorException.Kind.NEEDS_ACTION,
            "%s has a column %s that the mirror did not make, and the source now has one of that name. Rename or drop it."
                .formatted(table, name));
      }
    }
    for (Column column : hidden) {
      if (!present.containsKey(workingName(column))) {
        connection.execute(alter + " ADD COLUMN IF NOT EXISTS " + definition(column, " "));
      }
    }
    for (Column column : widened) {
      Matcher precision = PRECISION.matcher(present.getOrDefault(workingName(column), ""));
      if (!precision.lookingAt()
          || Integer.parseInt(precision.group(1)) < SnowflakeDialect.digits(column.type())) {
        connection.execute(alter + " ALTER COLUMN " + definition(column, " SET DATA TYPE "));
      }
    }
  }

  /** Returns the UPDATE that gives the old rows their values in the hidden columns, if any. */
  Optional<String> backfill() {
    StringJoiner assignments = new StringJoiner(", ");
    for (Column column : hidden) {
      String value =
          Projection.value(
              dialect,
              after,
              column,
              before.version(),
              field -> dialect.name(before.field(field.id()).name()));
      if (!value.equals(Projection.nothing(dialect, column.type()))) {
        assignments.add(Quoting.name(workingName(column)) + " = " + value);
      }
    }
    return assignments.length() == 0
        ? Optional.empty()
        : Optional.of("UPDATE " + Quoting.name(table) + " SET " + assignments);
  }

  /** Returns the old comments, but for those that go with a column that is replaced. */
  Comments keptComments() {
    Map<Integer, String> kept = new HashMap<>(before.comments().columns());
    hidden.forEach(column -> kept.remove(column.slot()));
    return new Comments(before.comments().table(), kept);
  }

  /** Returns the drops and renames. {@code between} is the table's name after the first round. */
  ContractPhase contract(TableName between) {
    List<ContractPhase.Move<String>> moves = new ArrayList<>();
    Set<String> vacated = new HashSet<>(dropped);
    Set<String> filled = new HashSet<>();
    for (Column column : after.columns()) {
      String from = workingName(column);
      String to = Quoting.fold(column.name());
      if (!from.equals(to)) {
        String parking = hidden.contains(column) ? from : OwnObjects.MOVING + column.id();
        moves.add(new ContractPhase.Move<>(from, to, parking));
        vacated.add(from);
        filled.add(to);
      }
    }
    List<ContractPhase.Step> vacate = new ArrayList<>();
    List<ContractPhase.Step> fill = new ArrayList<>();
    for (String name : dropped) {
      vacate.add(
          new ContractPhase.Step(alter(table) + " DROP COLUMN IF EXISTS " + Quoting.name(name)));
    }
    for (ContractPhase.Move<String> move : moves) {
      String meanwhile = move.between(vacated, filled);
      rename(vacate, table, move.from(), meanwhile);
      rename(fill, between, meanwhile, move.to());
    }
    return new ContractPhase(vacate, fill);
  }

  private void rename(List<ContractPhase.Step> steps, TableName in, String from, String to) {
    if (!from.equals(to)) {
      String sql = alter(in) + " RENAME COLUMN " + Quoting.name(from) + " TO " + Quoting.name(to);
      steps.add(new ContractPhase.Step(sql, in, from));
    }
  }

  private String alter(TableName name) {
    return "ALTER " + dialect.tableKeyword() + " IF EXISTS " + Quoting.name(name);
  }

  private String definition(Column column, String separator) {
    return Quoting.name(workingName(column)) + separator + dialect.columnType(column.type());
  }

  private String workingName(Column column) {
    return Objects.requireNonNull(working.get(column.id()));
  }
}
