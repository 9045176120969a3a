package io.icemirror.snowflake.apply;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.ShapeDiff;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.OwnObjects;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.dialect.SnowflakeDialect;
import io.icemirror.targetsql.rows.Projection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Replaces one table's widened columns before the apply's transaction. The old column could not
 * hold the new rows' values, so readers would see it null or stale until the contract. A widening
 * changes no value, so the swap needs no commit of its own. It is undone unless the apply commits.
 */
final class ColumnSwaps {
  private final SnowflakeDialect dialect;
  private final TableShape before;
  private final TableShape after;
  private final TableName table;
  private final List<ShapeDiff.Pair> swaps;

  ColumnSwaps(SnowflakeDialect dialect, TableShape before, TableShape after) {
    this.dialect = dialect;
    this.before = before;
    this.after = after;
    this.table = Quoting.fold(before.target());
    this.swaps = ShapeDiff.between(before, after).retyped().stream().filter(this::isSwap).toList();
  }

  private boolean isSwap(ShapeDiff.Pair pair) {
    List<Column> lineage = lineage(pair);
    return lineage.get(0).id() == pair.before().id()
        && lineage.stream().skip(1).anyMatch(field -> field.widening() != null)
        && !dialect.keepsColumn(pair.before().type(), pair.after().type());
  }

  boolean isEmpty() {
    return swaps.isEmpty();
  }

  /** Returns the table as the swaps leave it: the old shape with the new fields in their places. */
  TableShape swapped() {
    List<Column> columns = new ArrayList<>(before.columns());
    List<Column> retired = new ArrayList<>(before.retired());
    List<Integer> key = new ArrayList<>(before.key());
    Map<Integer, String> comments = new HashMap<>(before.comments().columns());
    for (ShapeDiff.Pair pair : swaps) {
      Column old = pair.before();
      columns.set(columns.indexOf(old), pair.after().named(old.name(), old.sourceName()));
      lineage(pair).stream().filter(field -> field.until() != 0).forEach(retired::add);
      key.replaceAll(id -> id == old.id() ? pair.after().id() : id);
      comments.remove(old.slot());
    }
    return new TableShape(
        before.version(),
        before.source(),
        before.target(),
        columns,
        retired,
        key,
        before.keySince(),
        before.wholeRows(),
        after.lastFieldId(),
        before.notes(),
        new Comments(before.comments().table(), comments));
  }

  /** Adds the new columns under hidden names. */
  void expand(SnowflakeConnection connection) {
    for (ShapeDiff.Pair pair : swaps) {
      connection.execute(
          "%s ADD COLUMN IF NOT EXISTS %s %s"
              .formatted(
                  alter(), Quoting.name(hidden(pair)), dialect.columnType(pair.after().type())));
    }
  }

  /** Returns the UPDATE that fills them. */
  String backfill() {
    return swaps.stream()
        .map(
            pair ->
                Quoting.name(hidden(pair))
                    + " = "
                    + Projection.value(
                        dialect,
                        after,
                        pair.after(),
                        before.version(),
                        field -> Quoting.name(name(pair))))
        .collect(Collectors.joining(", ", "UPDATE " + Quoting.name(table) + " SET ", ""));
  }

  /** Gives them their names. The {@link #undoing} must have been recorded. */
  void swap(SnowflakeConnection connection) {
    for (ShapeDiff.Pair pair : swaps) {
      connection.execute(rename(name(pair), parked(pair)));
      connection.execute(rename(hidden(pair), name(pair)));
    }
  }

  /** Returns the DDL that puts the old columns back, however far the swap has come. */
  ContractPhase undoing() {
    List<ContractPhase.Step> vacate = new ArrayList<>();
    List<ContractPhase.Step> fill = new ArrayList<>();
    for (ShapeDiff.Pair pair : swaps) {
      vacate.add(new ContractPhase.Step(drop(name(pair)), table, parked(pair)));
      fill.add(new ContractPhase.Step(rename(parked(pair), name(pair)), table, parked(pair)));
    }
    return new ContractPhase(vacate, fill);
  }

  /** Returns the steps that drop the old columns after the commit. */
  List<ContractPhase.Step> dropping() {
    return swaps.stream().map(pair -> new ContractPhase.Step(drop(parked(pair)))).toList();
  }

  private List<Column> lineage(ShapeDiff.Pair pair) {
    return after.lineage(pair.after(), before.version());
  }

  private String rename(String from, String to) {
    return alter() + " RENAME COLUMN " + Quoting.name(from) + " TO " + Quoting.name(to);
  }

  private String drop(String column) {
    return alter() + " DROP COLUMN IF EXISTS " + Quoting.name(column);
  }

  private String alter() {
    return "ALTER " + dialect.tableKeyword() + " IF EXISTS " + Quoting.name(table);
  }

  private static String name(ShapeDiff.Pair pair) {
    return Quoting.fold(pair.before().name());
  }

  private static String hidden(ShapeDiff.Pair pair) {
    return OwnObjects.NEW + pair.after().id();
  }

  private static String parked(ShapeDiff.Pair pair) {
    return OwnObjects.MOVING + pair.before().id();
  }
}
