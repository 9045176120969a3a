package io.icemirror.core.log.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.storage.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.duckdb.DuckDBDriver;

/** Three independent readers of Parquet, each giving what it finds in {@link Plain} form. */
final class Readers {
  /**
   * One column of a file.
   *
   * @param statistics those of a scalar column in a file of one row group; else empty
   */
  record Found(List<String> values, String statistics) {}

  private Readers() {}

  static Map<String, Found> iceberg(String path, List<ParquetField> fields) throws IOException {
    Schema schema = new Schema(fields.stream().map(Readers::icebergField).toList());
    InputFile file = org.apache.iceberg.Files.localInput(path);
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        Parquet.read(file)
            .project(schema)
            .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
            .build()) {
      records.forEach(rows::add);
    }
    Metrics metrics =
        ParquetUtil.fileMetrics(
            file, MetricsConfig.fromProperties(Map.of("write.metadata.metrics.default", "full")));
    Map<String, Found> found = new LinkedHashMap<>();
    for (ParquetField field : fields) {
      Type type = schema.findType(field.id());
      found.put(
          field.name(),
          new Found(
              rows.stream().map(row -> Plain.of(row.getField(field.name()))).toList(),
              field.type().list()
                  ? ""
                  : Samples.statistics(
                      metrics.nullValueCounts().get(field.id()),
                      Conversions.fromByteBuffer(type, metrics.lowerBounds().get(field.id())),
                      Conversions.fromByteBuffer(type, metrics.upperBounds().get(field.id())))));
    }
    return found;
  }

  /** Returns the rows of the row groups that Iceberg cannot rule out for a key. */
  static long icebergReadsFor(String path, ParquetField field, Object key) throws IOException {
    Schema schema = new Schema(icebergField(field));
    try (CloseableIterable<Record> records =
        Parquet.read(org.apache.iceberg.Files.localInput(path))
            .project(schema)
            .filter(Expressions.equal(field.name(), key))
            .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
            .build()) {
      return StreamSupport.stream(records.spliterator(), false).count();
    }
  }

  private static Types.NestedField icebergField(ParquetField field) {
    ValueType type = field.type();
    Type element =
        Types.fromPrimitiveString(
            switch (type.kind()) {
              case SMALLINT -> "int";
              case INTERVAL, UUID, JSON, JSONB -> "string";
              default -> type.element().toString();
            });
    return Types.NestedField.optional(
        field.id(),
        field.name(),
        type.list() ? Types.ListType.ofOptional(field.id() + 1, element) : element);
  }

  static Map<String, Found> duckDb(String path, List<ParquetField> fields) throws SQLException {
    Map<String, Found> found = new LinkedHashMap<>();
    try (Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", new Properties())) {
      for (ParquetField field : fields) {
        ValueType type = field.type();
        String value =
            type.list()
                ? "list_transform(%s, lambda e: %s)".formatted(field.name(), counted("e", type))
                : counted(field.name(), type);
        List<List<Object>> rows =
            query(
                connection,
                "SELECT %s, typeof(%s) FROM read_parquet(?)".formatted(value, field.name()),
                path);
        assertThat(rows.get(0).get(1)).isEqualTo(duckDbType(type) + (type.list() ? "[]" : ""));
        found.put(
            field.name(),
            new Found(
                rows.stream().map(row -> Plain.of(row.get(0))).toList(),
                type.list() ? "" : duckDbStatistics(connection, path, field)));
      }
    }
    return found;
  }

  /** Returns what a query for each key finds first. */
  static List<Object> duckDbFinds(String path, ParquetField field, List<Object> keys)
      throws SQLException {
    List<Object> found = new ArrayList<>();
    try (Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", new Properties())) {
      for (Object key : keys) {
        String sql = "SELECT %s FROM read_parquet(?) WHERE %1$s = '%s' LIMIT 1";
        query(connection, sql.formatted(field.name(), key), path).forEach(found::addAll);
      }
    }
    return found;
  }

  /** Returns how many rows each row group has. */
  static List<Object> groupRows(String path) throws SQLException {
    String sql =
        "SELECT row_group_num_rows FROM parquet_metadata(?) WHERE column_id = 0 ORDER BY row_group_id";
    try (Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", new Properties())) {
      return query(connection, sql, path).stream().map(row -> row.get(0)).toList();
    }
  }

  private static String duckDbStatistics(Connection connection, String path, ParquetField field)
      throws SQLException {
    String bound = counted("CAST(%s AS " + duckDbType(field.type()) + ")", field.type());
    List<Object> row =
        query(
                connection,
                "SELECT stats_null_count, %s, %s FROM parquet_metadata(?) WHERE path_in_schema = '%s'"
                    .formatted(
                        bound.formatted("stats_min_value"),
                        bound.formatted("stats_max_value"),
                        field.name()),
                path)
            .get(0);
    return Samples.statistics((Long) row.get(0), row.get(1), row.get(2));
  }

  /** Turns dates and times into numbers, so that the driver's calendars play no part. */
  private static String counted(String value, ValueType type) {
    return switch (type.kind()) {
      case DATE -> value + " - DATE '1970-01-01'";
      case TIME, TIMESTAMP, TIMESTAMPTZ -> "epoch_us(" + value + ")";
      default -> value;
    };
  }

  private static String duckDbType(ValueType type) {
    return switch (type.kind()) {
      case SMALLINT, INT -> "INTEGER";
      case LONG -> "BIGINT";
      case TIMESTAMPTZ -> "TIMESTAMP WITH TIME ZONE";
      case STRING, INTERVAL, UUID, JSON, JSONB -> "VARCHAR";
      case BINARY -> "BLOB";
      default -> type.element().toString().toUpperCase(Locale.ROOT);
    };
  }

  private static List<List<Object>> query(Connection connection, String sql, String path)
      throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, path);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          List<Object> row = new ArrayList<>();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(detach(result.getObject(i)));
          }
          rows.add(row);
        }
      }
    }
    return rows;
  }

  private static Object detach(Object value) throws SQLException {
    if (value instanceof Array array) {
      List<Object> elements = new ArrayList<>();
      for (Object element : (Object[]) array.getArray()) {
        elements.add(detach(element));
      }
      return elements;
    }
    return value instanceof Blob blob
        ? ByteBuffer.wrap(blob.getBytes(1, (int) blob.length()))
        : value;
  }

  static Map<String, Found> pyarrow(String python, String path, List<ParquetField> fields)
      throws IOException {
    Process process = new ProcessBuilder(python, "src/test/python/read_parquet.py", path).start();
    byte[] output = process.getInputStream().readAllBytes();
    String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.onExit().join().exitValue()).as(errors).isZero();
    JsonNode columns = Json.read(output, JsonNode.class);
    Map<String, Found> found = new LinkedHashMap<>();
    for (ParquetField field : fields) {
      Found column = Json.read(columns.get(field.name()), Found.class);
      found.put(field.name(), field.type().list() ? new Found(column.values(), "") : column);
    }
    return found;
  }
}
