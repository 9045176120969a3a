package io.icemirror.sql.tables;

import io.icemirror.core.model.TableName;
import java.time.Duration;
import java.util.List;

/** The table behind the view {@code icemirror.copy_history}, with a row for each loaded file. */
public final class LoadHistoryTable {
  public static final TableName NAME = new TableName("icemirror", "load_history");
  public static final TableName VIEW = new TableName("icemirror", "copy_history");

  /** How long a row stays. */
  public static final Duration KEPT = Duration.ofDays(14);

  /** The definitions of Snowflake's columns of COPY_HISTORY, in its order. */
  public static final List<String> COLUMNS =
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

  private LoadHistoryTable() {}

  /** Returns the table as the target has it once it is created. */
  public static TableDescription describe(TargetNaming naming) {
    return new TableDescription(
        new TableName(naming.targetName(NAME.schema()), naming.targetName(NAME.table())),
        COLUMNS.stream()
            .map(column -> column.split(" "))
            .map(
                parts ->
                    new TableDescription.Field(naming.targetName(parts[0]), parts[1], true, null))
            .toList());
  }
}
