package io.icemirror.warehouse.delta;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.Delta;
import io.icemirror.core.plan.TableStep;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.RelationColumn;
import io.icemirror.targetsql.rows.LogSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The differences of applies that the log cannot give, for the tables that are tracked. Each is
 * saved by its apply's transaction, and goes when the log's history of that time does.
 */
public final class RecordedSteps {
  private static final String STEPS = "stream_steps";
  private static final String POSITION = "icemirror$position";

  /**
   * One apply of one table.
   *
   * @param version of the shape that its rows were saved under
   * @param time when its last event was logged
   */
  record Step(long after, long through, int version, long time) {}

  private final DuckDbConnection db;

  public RecordedSteps(DuckDbConnection db) {
    this.db = db;
  }

  /** Tells whether a step takes away rows whose values the log does not repeat. */
  public static boolean isNeeded(LogState log, TableStep step) {
    AppliedTable before = step.before();
    if (before == null || step.delta().isEmpty() || step.after().kind() == TableKind.APPENDED) {
      return false;
    }
    // Compaction can merge whole rows with partial ones, so no row of such a table is relied on.
    return !before.shape().wholeRows()
        || !step.after().shape().wholeRows()
        || !new EventRange(log.table(step.id()))
            .selfContained(before.position(), step.after().position());
  }

  /** Sets the old rows aside, and returns the action that saves the difference after the step. */
  public Runnable begin(LogSql sql, LogState log, TableStep step) {
    AppliedTable before = Objects.requireNonNull(step.before());
    AppliedTable after = step.after();
    String old = db.temporaryTable(affectedRows(sql, step, before));
    return () -> {
      List<RelationColumn> fields = new ArrayList<>();
      StringJoiner physical = new StringJoiner(", ");
      for (Column column : after.shape().columns()) {
        fields.add(new RelationColumn(column.name(), sql.dialect().type(column.type())));
        physical.add(DuckDbConnection.quote(column.name()) + " AS " + column.physicalName());
      }
      LogRows rows = new LogRows(sql, step.id(), after.shape(), fields, fields.subList(0, 1));
      int version = after.shape().version();
      String difference =
          WeightedQueries.minus(
              rows.saved(affectedRows(sql, step, after), version),
              rows.saved("FROM " + old, before.shape().version()));
      String saved =
          "SELECT %s, %s, CAST(%s AS BIGINT) AS %s FROM (%s)"
              .formatted(
                  physical,
                  WeightedQueries.WEIGHT,
                  after.position(),
                  POSITION,
                  WeightedQueries.net(fields, difference));
      String table = rowsTable(step.id(), version);
      db.execute("CREATE TABLE IF NOT EXISTS " + table + " AS " + WeightedQueries.none(saved));
      db.execute("INSERT INTO " + table + " " + saved);
      db.createOwn(
          STEPS,
          "table_id INTEGER, after_position BIGINT, through_position BIGINT,"
              + " shape_version INTEGER, logged_at BIGINT");
      db.execute(
          "INSERT INTO " + db.own(STEPS) + " VALUES (?, ?, ?, ?, ?)",
          step.id(),
          before.position(),
          after.position(),
          version,
          new EventRange(log.table(step.id())).timeAt(after.position()));
    };
  }

  /** Deletes the steps that lie before the log's retained history. */
  public void expire(LogState log) {
    if (!db.hasOwn(STEPS)) {
      return;
    }
    record Saved(int table, int version, long first, long last) {}
    for (Saved saved :
        db.rows(
            "SELECT table_id, shape_version, min(through_position), max(through_position) FROM "
                + db.own(STEPS)
                + " GROUP BY ALL",
            row -> new Saved(row.getInt(1), row.getInt(2), row.getLong(3), row.getLong(4)))) {
      TableLog table = log.tables().get(saved.table());
      long expired = table == null ? Long.MAX_VALUE : table.expiredThrough();
      if (saved.first() <= expired) {
        String rows = rowsTable(saved.table(), saved.version());
        db.execute(
            saved.last() <= expired
                ? "DROP TABLE IF EXISTS " + rows
                : "DELETE FROM " + rows + " WHERE " + POSITION + " <= " + expired);
        db.execute(
            "DELETE FROM "
                + db.own(STEPS)
                + " WHERE table_id = ? AND shape_version = ? AND through_position <= ?",
            saved.table(),
            saved.version(),
            expired);
      }
    }
  }

  /** Returns a table's steps, oldest first. */
  List<Step> of(int table) {
    if (!db.hasOwn(STEPS)) {
      return List.of();
    }
    return db.rows(
        "SELECT after_position, through_position, shape_version, logged_at FROM "
            + db.own(STEPS)
            + " WHERE table_id = ? ORDER BY 1",
        row -> new Step(row.getLong(1), row.getLong(2), row.getInt(3), row.getLong(4)),
        table);
  }

  /** Returns weighted queries that add up to some consecutive steps. */
  List<String> differences(int table, List<Step> steps, LogRows rows) {
    List<String> terms = new ArrayList<>();
    for (int version : steps.stream().map(Step::version).distinct().toList()) {
      String query =
          "FROM %s WHERE %s BETWEEN %s AND %s"
              .formatted(
                  rowsTable(table, version),
                  POSITION,
                  steps.get(0).through(),
                  steps.get(steps.size() - 1).through());
      terms.add(rows.saved(query, version));
    }
    return terms;
  }

  /** Returns at least the rows that the step writes, as the table has them at one of its ends. */
  private String affectedRows(LogSql sql, TableStep step, AppliedTable table) {
    String items =
        table.shape().columns().stream()
            .map(
                column ->
                    "t." + DuckDbConnection.quote(column.name()) + " AS " + column.physicalName())
            .collect(Collectors.joining(", "));
    return "SELECT %s, 1 AS %s FROM %s t%s"
        .formatted(items, WeightedQueries.WEIGHT, db.qualified(table.name()), narrowing(sql, step));
  }

  private static String narrowing(LogSql sql, TableStep step) {
    Delta delta = step.delta();
    TableShape shape = step.after().shape();
    TableShape former = Objects.requireNonNull(step.before()).shape();
    if (delta.clearsAll()
        || !former.columns().equals(shape.columns())
        || !former.key().equals(shape.key())) {
      return "";
    }
    if (delta.clearsAny()) {
      Set<Long> parts = new TreeSet<>(delta.cleared());
      delta.changes().forEach(slice -> parts.add(slice.file().part()));
      return parts.stream()
          .map(String::valueOf)
          .collect(Collectors.joining(", ", " WHERE t." + Column.PARTITION + " IN (", ")"));
    }
    if (!delta.byKey()) {
      return "";
    }
    return " SEMI JOIN (%s) k ON %s"
        .formatted(
            sql.rows(step.id(), shape, shape.keyColumns(), delta.changes()),
            shape.keyColumns().stream()
                .map(
                    column ->
                        "(t.%s IS NOT DISTINCT FROM k.%s)"
                            .formatted(
                                DuckDbConnection.quote(column.name()), column.physicalName()))
                .collect(Collectors.joining(" AND ")));
  }

  private String rowsTable(int table, int version) {
    return db.own("stream_rows_" + table + "_" + version);
  }
}
