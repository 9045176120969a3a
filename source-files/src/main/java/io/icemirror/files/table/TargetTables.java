package io.icemirror.files.table;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.grammar.Types;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.TableColumn;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.session.RowSink;
import io.icemirror.targetsql.SqlTargetFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at and alters tables in the target, through plain SQL. */
public final class TargetTables {
  public static final ObjectName HISTORY = new ObjectName("icemirror", "load_history");

  /** Snowflake's columns of COPY_HISTORY, in its order. */
  private static final List<String> HISTORY_COLUMNS =
      List.of(
          "file_name VARCHAR",
          "stage_location VARCHAR",
          "last_load_time TIMESTAMPTZ",
          "row_count BIGINT",
          "row_parsed BIGINT",
          "file_size BIGINT",
          "first_error_message VARCHAR",
          "first_error_line_number BIGINT",
          "first_error_character_pos BIGINT",
          "first_error_column_name VARCHAR",
          "error_count BIGINT",
          "error_limit BIGINT",
          "status VARCHAR",
          "table_catalog_name VARCHAR",
          "table_schema_name VARCHAR",
          "table_name VARCHAR",
          "pipe_catalog_name VARCHAR",
          "pipe_schema_name VARCHAR",
          "pipe_name VARCHAR",
          "pipe_received_time TIMESTAMPTZ",
          "bytes_billed BIGINT");

  private final SqlTargetFactory factory;
  private final Runner runner;
  private final boolean snowflake;

  /** Runs statements on the target. */
  public interface Runner {
    void execute(SqlText statement, RowSink sink) throws InterruptedException;
  }

  public TargetTables(SqlTargetFactory factory, Runner runner) {
    this.factory = factory;
    this.runner = runner;
    snowflake = factory.syntax() == Syntax.SNOWFLAKE;
  }

  /** Returns the reader of names, which knows the schema that a bare name is in. */
  public static Names names(SqlTargetFactory factory) {
    return new Names(defaultSchema(factory));
  }

  public static String defaultSchema(SqlTargetFactory factory) {
    return factory.syntax() == Syntax.SNOWFLAKE ? "public" : "main";
  }

  public static String literal(String text, Syntax syntax) {
    return "'"
        + (syntax == Syntax.SNOWFLAKE ? text.replace("\\", "\\\\") : text).replace("'", "''")
        + "'";
  }

  public Optional<PipeTable> find(ObjectName table) {
    List<List<String>> rows =
        query(
            """
            SELECT c.table_schema, c.table_name, column_name, data_type, is_nullable, column_default,
              character_maximum_length, numeric_precision, numeric_scale
            FROM information_schema.columns c JOIN information_schema.tables t
              ON c.table_catalog = t.table_catalog AND c.table_schema = t.table_schema AND c.table_name = t.table_name
            WHERE t.table_type = 'BASE TABLE' AND c.table_catalog = current_database() AND %s
            ORDER BY 1, 2, ordinal_position"""
                .formatted(naming(table)));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    List<String> name = rows.get(0).subList(0, 2);
    return Optional.of(
        new PipeTable(
            new TableName(name.get(0), name.get(1)),
            rows.stream()
                .filter(row -> row.subList(0, 2).equals(name))
                .map(this::column)
                .toList()));
  }

  /**
   * Returns the kinds of constraint that the target enforces on the table, and pipes cannot check.
   */
  public List<String> enforcedConstraints(ObjectName table) {
    return snowflake
        ? List.of()
        : query(
                "SELECT DISTINCT constraint_type FROM (SELECT schema_name AS table_schema, * FROM duckdb_constraints()) c"
                    + " WHERE constraint_type <> 'NOT NULL' AND "
                    + naming(table))
            .stream()
            .map(row -> row.get(0))
            .toList();
  }

  public void evolve(TableName table, Evolution evolution) {
    String alter = "ALTER TABLE " + quote(table.schema()) + "." + quote(table.table());
    for (TableColumn column : evolution.added()) {
      String type =
          switch (column.requireType().kind()) {
            case LONG -> "BIGINT";
            case STRING -> "VARCHAR";
            case JSON -> snowflake ? "VARIANT" : "JSON";
            default -> column.requireType().toString();
          };
      query(
          "%s ADD COLUMN IF NOT EXISTS %s %s"
              .formatted(alter, quote(factory.targetName(column.name())), type));
    }
    evolution
        .relaxed()
        .forEach(
            column -> query("%s ALTER COLUMN %s DROP NOT NULL".formatted(alter, quote(column))));
  }

  /** Returns the table behind the view {@code icemirror.copy_history}. */
  public PipeTable history() {
    return new PipeTable(
        new TableName(factory.targetName(HISTORY.schema()), factory.targetName(HISTORY.name())),
        HISTORY_COLUMNS.stream()
            .map(column -> column.split(" "))
            .map(parts -> Types.column(factory.targetName(parts[0]), parts[1], true, null))
            .toList());
  }

  /** Creates the copy history if it is missing, and deletes its old rows. */
  public void tendHistory() {
    String recent =
        "last_load_time > current_timestamp - INTERVAL '%d days'"
            .formatted(LoadRecord.REMEMBERED.toDays());
    query("CREATE SCHEMA IF NOT EXISTS " + HISTORY.schema());
    query(
        "CREATE TABLE IF NOT EXISTS %s (%s)"
            .formatted(HISTORY, String.join(", ", HISTORY_COLUMNS)));
    query(
        "CREATE VIEW IF NOT EXISTS icemirror.copy_history AS SELECT * FROM %s WHERE %s"
            .formatted(HISTORY, recent));
    query("DELETE FROM %s WHERE NOT (%s)".formatted(HISTORY, recent));
  }

  private String naming(ObjectName table) {
    return "lower(c.table_schema) = %s AND lower(c.table_name) = %s"
        .formatted(
            literal(table.schema(), factory.syntax()), literal(table.name(), factory.syntax()));
  }

  private TableColumn column(List<String> row) {
    String type =
        !snowflake
            ? row.get(3)
            : switch (row.get(3)) {
              case "NUMBER" -> "NUMBER(%s,%s)".formatted(row.get(7), row.get(8));
              case "TEXT", "BINARY" ->
                  row.get(3) + (row.get(6).isEmpty() ? "" : "(" + row.get(6) + ")");
              case "FLOAT" -> "DOUBLE";
              default -> row.get(3);
            };
    return Types.column(
        row.get(2), type, row.get(4).equals("YES"), row.get(5).isEmpty() ? null : row.get(5));
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns the rows as text, with the empty text for NULL. */
  private List<List<String>> query(String sql) {
    List<List<String>> rows = new ArrayList<>();
    RowSink sink =
        new RowSink() {
          @Override
          public void begin(List<Field> fields) {}

          @Override
          public void row(List<@Nullable Object> values) {
            rows.add(values.stream().map(value -> Objects.toString(value, "")).toList());
          }

          @Override
          public void end() {}
        };
    try {
      runner.execute(SqlText.of(sql), sink);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MirrorException(
          MirrorException.Kind.PASSING, "Interrupted while waiting for the target.", e);
    }
    return rows;
  }
}
