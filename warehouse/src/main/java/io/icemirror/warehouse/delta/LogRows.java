package io.icemirror.warehouse.delta;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.Slice;
import io.icemirror.duckdb.engine.RelationColumn;
import io.icemirror.targetsql.rows.LogSql;
import io.icemirror.targetsql.rows.Projection;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** Reads rows that were written under any shape of a table as weighted rows of today's columns. */
final class LogRows {
  /** The log's order and kind of each row, under names that no column of a user has. */
  static final String ORDER = "icemirror$order";

  static final String IS_UPDATE = "icemirror$is_update";

  private final LogSql sql;
  private final int table;
  private final TableShape shape;
  private final List<RelationColumn> fields;
  private final Retyping retyping;
  private final String identity;

  /** Fields are matched with the shape's columns by name; the key's values make a row's id. */
  LogRows(
      LogSql sql,
      int table,
      TableShape shape,
      List<RelationColumn> fields,
      List<RelationColumn> key) {
    this.sql = sql;
    this.table = table;
    this.shape = shape;
    this.fields = fields;
    this.retyping = new Retyping(sql.dialect(), shape);
    this.identity = WeightedQueries.identityOf(key.stream().map(this::identity).toList());
  }

  /** Returns the rows of a relation that has today's columns, each with the weight 1. */
  String current(String relation) {
    return WeightedQueries.of(fields, identity, "1", "FROM " + relation);
  }

  /** Returns the slices' rows that pass a condition on meta columns; a D row weighs -1. */
  String weighted(List<Slice> slices, String condition) {
    return WeightedQueries.of(fields, identity, WeightedQueries.WEIGHT, read(slices, condition));
  }

  /** Returns just {@link WeightedQueries#ID}, the weight, {@link #ORDER} and {@link #IS_UPDATE}. */
  String ordered(List<Slice> slices, String condition) {
    return "SELECT %s AS %s, %s, %s, %s FROM (%s)"
        .formatted(
            identity,
            WeightedQueries.ID,
            WeightedQueries.WEIGHT,
            ORDER,
            IS_UPDATE,
            read(slices, condition));
  }

  /**
   * Returns rows that were saved under one version of the shape.
   *
   * @param query has that version's fields under their physical names, and a weight
   */
  String saved(String query, int version) {
    String values =
        values(
            version,
            field -> Projection.value(sql.dialect(), shape, field, version, Column::physicalName));
    return WeightedQueries.of(
        fields,
        identity,
        WeightedQueries.WEIGHT,
        "SELECT %s, %s FROM (%s)".formatted(values, WeightedQueries.WEIGHT, query));
  }

  private String read(List<Slice> slices, String condition) {
    int oldest =
        slices.stream()
            .mapToInt(slice -> slice.file().shapeVersion())
            .min()
            .orElse(shape.version());
    List<Column> wanted = new ArrayList<>(shape.columns());
    shape.columns().forEach(column -> wanted.addAll(predecessors(column, oldest)));
    return ("SELECT %s, CASE WHEN f._change_type = 'D' THEN -1 ELSE 1 END AS %s,"
            + " (f._commit_lsn, f._lsn, f._change_type) AS %s, f._is_update AS %s"
            + " FROM (%s) f WHERE %s")
        .formatted(
            values(oldest, field -> "f." + field.physicalName()),
            WeightedQueries.WEIGHT,
            ORDER,
            IS_UPDATE,
            sql.rows(table, shape, wanted, slices),
            condition);
  }

  /**
   * A retyped column is a new field. Its old rows take their former value where that converts, so
   * that a rewrite which changes no value shows no change.
   */
  private String values(int oldestVersion, Function<Column, String> valueOf) {
    StringJoiner items = new StringJoiner(", ");
    for (RelationColumn field : fields) {
      StringJoiner choices = new StringJoiner(", ", "coalesce(", ")").setEmptyValue("NULL");
      for (Column column : shape.columns()) {
        if (column.name().equalsIgnoreCase(field.name())) {
          choices.add(valueOf.apply(column));
          for (Column former : predecessors(column, oldestVersion)) {
            choices.add(retyping.converted(valueOf.apply(former), former, column));
          }
        }
      }
      items.add("CAST(%s AS %s) AS %s".formatted(choices, field.type(), field.quoted()));
    }
    return items.toString();
  }

  private List<Column> predecessors(Column column, int oldestVersion) {
    return Projection.shownInHistory(shape).stream()
        .filter(former -> former.slot() == column.slot() && former.until() > oldestVersion)
        .toList();
  }

  private String identity(RelationColumn field) {
    return shape.columns().stream()
        .filter(column -> column.name().equalsIgnoreCase(field.name()))
        .findFirst()
        .map(column -> retyping.identity(field.quoted(), column))
        .orElseGet(() -> WeightedQueries.text(field.quoted(), field.type()));
  }
}
