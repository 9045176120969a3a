package io.icemirror.snowflake.transport;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.Slice;
import io.icemirror.snowflake.connect.Inventory;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.OwnObjects;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.targetsql.apply.Inserts;
import io.icemirror.targetsql.jdbc.Jdbc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which rows of which log files the views show. Changing it moves the views without any DDL. */
public final class SliceTable {
  /**
   * One {@link Slice} of a view.
   *
   * @param pending whether {@code $live} adds the rows to the table; else {@code $changes} has them
   * @param first the lowest position of a row; {@code last} is the highest
   */
  public record Shown(
      int table,
      long file,
      boolean pending,
      int shapeVersion,
      int dataVersion,
      long first,
      long last,
      long fromLsn,
      long beforeLsn) {
    static Shown of(int table, Slice slice, boolean pending) {
      LogFile file = slice.file();
      Slice.Bounds bounds = slice.bounds();
      long first = file.firstPosition() > 0 ? file.firstPosition() : slice.position();
      return new Shown(
          table,
          file.id(),
          pending,
          file.shapeVersion(),
          slice.dataVersion(),
          Math.max(first, bounds.afterPosition() + 1),
          Math.min(slice.position(), bounds.throughPosition()),
          bounds.fromLsn(),
          bounds.beforeLsn());
    }

    private String values() {
      return Stream.of(
              table, file, pending, shapeVersion, dataVersion, first, last, fromLsn, beforeLsn)
          .map(value -> value.toString().toUpperCase(Locale.ROOT))
          .collect(Collectors.joining(", "));
    }
  }

  private final Supplier<SnowflakeConnection> connection;
  private final TableName name;
  private final Map<Integer, Set<Shown>> shown = new HashMap<>();

  public SliceTable(Supplier<SnowflakeConnection> connection, OwnObjects own, Inventory inventory) {
    this.connection = connection;
    this.name = own.slices();
    if (!inventory.hasTable(name)) {
      inventory.createTable(
          name,
          ("CREATE TABLE IF NOT EXISTS %s (TABLE_ID BIGINT, FILE_ID BIGINT, PENDING BOOLEAN,"
                  + " SHAPE_VERSION INTEGER, DATA_VERSION INTEGER, FIRST_POSITION BIGINT,"
                  + " LAST_POSITION BIGINT, FROM_LSN BIGINT, BEFORE_LSN BIGINT)")
              .formatted(Quoting.name(name)));
    }
    for (Jdbc.Row row : connection.get().query("SELECT * FROM " + Quoting.name(name))) {
      Shown slice =
          new Shown(
              (int) row.number("table_id"),
              row.number("file_id"),
              Boolean.parseBoolean(row.text("pending")),
              (int) row.number("shape_version"),
              (int) row.number("data_version"),
              row.number("first_position"),
              row.number("last_position"),
              row.number("from_lsn"),
              row.number("before_lsn"));
      shown.computeIfAbsent(slice.table(), table -> new HashSet<>()).add(slice);
    }
  }

  public static Set<Shown> of(int table, List<Slice> history, List<Slice> pending) {
    Set<Shown> slices = new LinkedHashSet<>();
    history.forEach(slice -> slices.add(Shown.of(table, slice, false)));
    pending.forEach(slice -> slices.add(Shown.of(table, slice, true)));
    return slices;
  }

  /** Returns the join that keeps the shown rows of a table's log {@code l}, with their slice s. */
  public static String join(OwnObjects own, int table, boolean pending) {
    return ("JOIN %s s ON s.FILE_ID = l._FILE WHERE s.TABLE_ID = %d AND %ss.PENDING"
            + " AND COALESCE(l._POSITION, s.LAST_POSITION) BETWEEN s.FIRST_POSITION AND s.LAST_POSITION"
            + " AND l._COMMIT_LSN >= s.FROM_LSN AND l._COMMIT_LSN < s.BEFORE_LSN")
        .formatted(Quoting.name(own.slices()), table, pending ? "" : "NOT ");
  }

  public Set<Shown> of(int table) {
    return shown.getOrDefault(table, Set.of());
  }

  public Set<Integer> tables() {
    return Set.copyOf(shown.keySet());
  }

  public Set<Long> filesOf(int table) {
    return of(table).stream().map(Shown::file).collect(Collectors.toSet());
  }

  /** Makes these tables' slices as given, and touches only the files whose slices differ. */
  public void write(Map<Integer, Set<Shown>> wanted) {
    Set<Long> deleted = new HashSet<>();
    List<String> inserted = new ArrayList<>();
    wanted.forEach(
        (table, slices) -> {
          Set<Shown> before = of(table);
          before.stream()
              .filter(old -> !slices.contains(old))
              .forEach(old -> deleted.add(old.file()));
          slices.stream()
              .filter(slice -> !before.contains(slice) || deleted.contains(slice.file()))
              .forEach(slice -> inserted.add(slice.values()));
        });
    if (!deleted.isEmpty()) {
      connection
          .get()
          .execute(
              "DELETE FROM "
                  + Quoting.name(name)
                  + " WHERE FILE_ID IN "
                  + Quoting.numbers(deleted));
    }
    Inserts.run(connection.get(), Quoting.name(name), inserted);
    shown.putAll(wanted);
    shown.values().removeIf(Set::isEmpty);
  }
}
