package io.icemirror.targetsql.rows;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.Delta;
import io.icemirror.core.plan.ViewPlan;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds the queries behind {@code $live} and {@code $changes}. */
public final class ViewSql {
  private final LogSql log;
  private final Dialect dialect;

  public ViewSql(LogSql log) {
    this.log = log;
    this.dialect = log.dialect();
  }

  /** Returns the query of {@code $live}, over the target table {@code relation}. */
  public String live(String relation, ViewPlan.Views views) {
    return named(views.shape(), contents(views.table(), views.shape(), relation, views.pending()));
  }

  /**
   * Returns a query of {@code $live} that need not change when other rows are pending.
   *
   * @param pendingRows in the form of {@link LogSql#rows}
   * @param carried the columns whose values an update may leave out, by id
   */
  public String liveOver(
      String relation, TableShape shape, String pendingRows, boolean byKey, Set<Integer> carried) {
    Relations relations = new Relations(dialect, shape);
    Changes changes = new Changes(pendingRows, pendingRows, byKey, carried);
    return named(shape, relations.changed(relations.stored(relation), changes));
  }

  /** Returns the query of {@code $changes}. */
  public String changes(ViewPlan.Views views) {
    TableShape shape = views.shape();
    List<Column> fields = Projection.shownInHistory(shape);
    return changesOver(shape, log.rows(views.table(), shape, fields, views.history()));
  }

  /** Returns the query of {@code $changes} over {@link LogSql#rows} of the fields that it shows. */
  public String changesOver(TableShape shape, String rows) {
    Function<MetaColumn, String> meta = column -> "r." + dialect.name(column.columnName());
    List<MetaColumn> last = List.of(MetaColumn.UNFIT, MetaColumn.UNCHANGED);
    StringJoiner items = new StringJoiner(", ");
    LogSql.META.stream().filter(column -> !last.contains(column)).map(meta).forEach(items::add);
    items.add("r." + dialect.name(MetaColumn.DATA_VERSION));
    items.add(names(Projection.shownInHistory(shape)));
    last.stream().map(meta).forEach(items::add);
    return "SELECT " + items + " FROM (" + rows + ") r";
  }

  /**
   * Returns a SELECT of a table's rows after a delta, with the columns under their physical names.
   *
   * @param relation the rows before it, with the shape's column names; null if there are none
   */
  public String contents(int table, TableShape shape, @Nullable String relation, Delta delta) {
    Relations relations = new Relations(dialect, shape);
    String snapshot = relations.plain(log.rows(table, shape, delta.snapshot()));
    String rows = snapshot;
    if (relation != null && !delta.clearsAll()) {
      rows = relations.stored(relation);
      if (delta.clearsAny()) {
        rows =
            "%s WHERE NOT %s UNION ALL %s"
                .formatted(
                    relations.plain(rows),
                    relations.inParts(relations.of("r"), delta.cleared()),
                    snapshot);
      }
    }
    for (Changes changes : Changes.of(log, table, shape, delta.changes(), delta.byKey())) {
      rows = relations.changed(rows, changes);
    }
    return rows;
  }

  /** Returns a SELECT of rows that have physical names, under the names that users know. */
  public String named(TableShape shape, String rows) {
    return "SELECT " + names(shape.columns()) + " FROM (" + rows + ") r";
  }

  private String names(List<Column> columns) {
    return Relations.join(
        columns,
        ", ",
        column ->
            "r." + dialect.name(column.physicalName()) + " AS " + dialect.name(column.name()));
  }
}
