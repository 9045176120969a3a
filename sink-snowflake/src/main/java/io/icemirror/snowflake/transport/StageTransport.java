package io.icemirror.snowflake.transport;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableName;
import io.icemirror.snowflake.connect.Inventory;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.OwnObjects;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.dialect.SnowflakeDialect;
import io.icemirror.targetsql.apply.TableWork;
import io.icemirror.targetsql.jdbc.Jdbc;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Uploads log files to a temporary stage and copies them into one table for each mirrored table.
 * The copy is part of the apply's transaction, so a file is there wholly and once, or not at all.
 */
public final class StageTransport implements Transport {
  private static final int FILES_PER_COPY = 1000;

  /** Each of these differs from a default that would change values. */
  public static final String FORMAT =
      "FILE_FORMAT = (TYPE = PARQUET USE_VECTORIZED_SCANNER = TRUE USE_LOGICAL_TYPE = TRUE"
          + " BINARY_AS_TEXT = FALSE NULL_IF = ())";

  private final Supplier<SnowflakeConnection> connection;
  private final OwnObjects own;
  private final Inventory inventory;
  private final Map<Integer, Set<String>> columns = new HashMap<>();
  private final Map<Integer, Set<Long>> loaded = new HashMap<>();

  public StageTransport(
      Supplier<SnowflakeConnection> connection, OwnObjects own, Inventory inventory) {
    this.connection = connection;
    this.own = own;
    this.inventory = inventory;
  }

  @Override
  public TableName relation(int table) {
    return own.staged(table);
  }

  @Override
  public void prepare(Lake lake, LogState log, List<Need> needs, Consumer<Runnable> fenced) {
    try (Uploads uploads = new Uploads(connection.get(), lake, own.stage())) {
      for (Need need : needs) {
        TableWork.on(need.table(), need.shape(), () -> extend(need));
        missing(need).forEach(uploads::add);
      }
      uploads.flush();
    }
  }

  private void extend(Need need) {
    TableName table = relation(need.table());
    List<LogColumn> wanted = Transport.columns(need.fields());
    if (!inventory.hasTable(table)) {
      inventory.createTable(
          table,
          wanted.stream()
              .map(StageTransport::definition)
              .collect(
                  Collectors.joining(
                      ", ", "CREATE TRANSIENT TABLE " + Quoting.name(table) + " (", ")")));
      columns.put(need.table(), new HashSet<>(wanted.stream().map(LogColumn::name).toList()));
      loaded.put(need.table(), new HashSet<>());
    }
    Set<String> present =
        columns.computeIfAbsent(
            need.table(), id -> new HashSet<>(connection.get().columnsOf(table).keySet()));
    for (LogColumn column : wanted) {
      if (present.add(column.name())) {
        connection
            .get()
            .execute(
                "ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s"
                    .formatted(Quoting.name(table), definition(column)));
      }
    }
  }

  @Override
  public void load(Need need) {
    List<LogFile> files = missing(need);
    for (int from = 0; from < files.size(); from += FILES_PER_COPY) {
      copy(need, files.subList(from, Math.min(files.size(), from + FILES_PER_COPY)));
    }
  }

  /** Without FORCE, Snowflake would skip a file that it remembers from an earlier load. */
  private void copy(Need need, List<LogFile> files) {
    List<LogColumn> all = Transport.columns(need.fields());
    String sql =
        "COPY INTO %s (%s) FROM (SELECT %s FROM @%s) FILES = (%s) %s ON_ERROR = ABORT_STATEMENT FORCE = TRUE"
            .formatted(
                Quoting.name(relation(need.table())),
                all.stream().map(c -> Quoting.name(c.name())).collect(Collectors.joining(", ")),
                all.stream().map(StageTransport::value).collect(Collectors.joining(", ")),
                own.stage(),
                files.stream()
                    .map(file -> Quoting.text(Uploads.stagedName(file)))
                    .collect(Collectors.joining(", ")),
                FORMAT);
    Map<String, Long> counts = new HashMap<>();
    for (Jdbc.Row row : connection.get().query(sql)) {
      if (row.cells().containsKey("rows_loaded")) {
        counts.merge(
            row.text("file").replaceFirst(".*/", ""), row.number("rows_loaded"), Long::sum);
      }
    }
    for (LogFile file : files) {
      Transport.requireRows(file, counts.getOrDefault(Uploads.stagedName(file), 0L));
      loaded(need.table()).add(file.id());
    }
  }

  @Override
  public void release(Need need) {
    Set<Long> unused = new HashSet<>(loaded(need.table()));
    unused.removeAll(need.kept());
    if (!unused.isEmpty()) {
      connection
          .get()
          .execute(
              "DELETE FROM %s WHERE _FILE IN %s"
                  .formatted(Quoting.name(relation(need.table())), Quoting.numbers(unused)));
      loaded(need.table()).removeAll(unused);
    }
  }

  private List<LogFile> missing(Need need) {
    Set<Long> present = loaded(need.table());
    return need.files().stream().filter(file -> !present.contains(file.id())).toList();
  }

  private Set<Long> loaded(int table) {
    return loaded.computeIfAbsent(
        table,
        id ->
            connection
                .get()
                .query("SELECT DISTINCT _FILE FROM " + Quoting.name(relation(id)))
                .stream()
                .map(row -> row.number("_file"))
                .collect(Collectors.toCollection(HashSet::new)));
  }

  private static String definition(LogColumn column) {
    return Quoting.name(column.name()) + " " + SnowflakeDialect.logType(column.type());
  }

  /** A null arrives as a JSON null, which only a cast to a scalar turns into SQL's. */
  private static String value(LogColumn column) {
    String field = "$1:" + Quoting.name(column.parquetName());
    return (column.type().list() ? "IFF(IS_NULL_VALUE(%s), NULL, %1$s)".formatted(field) : field)
        + "::"
        + SnowflakeDialect.logType(column.type());
  }
}
