package io.icemirror.files.load;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.files.format.BadData;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetFitTest {
  private static final Schema TABLE =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(
              2, "tags", Types.ListType.ofOptional(3, Types.LongType.get())));

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          [1] AS tags, 1 AS id, 'x' AS other | FORMAT parquet             |
          1 AS id                            | FIELD_IDS {id: 1}          |
          1 AS id                            | FIELD_IDS {id: 2}          | a field id of its own
          1 AS other                         | FIELD_IDS {other: 1}       | a field id of its own
          'x' AS id                          | FORMAT parquet             | has it as string, and the table as long
          ['x'] AS tags                      | FORMAT parquet             | has it as list<string>
          """)
  void aFileIsAddedOnlyIfIcebergWouldReadItRight(String items, String options, String refusal)
      throws SQLException {
    Path file = folder.resolve("file.parquet");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute("COPY (SELECT %s) TO '%s' (%s)".formatted(items, file, options));
    }
    if (refusal == null) {
      assertThatCode(() -> ParquetFit.require(file, TABLE)).doesNotThrowAnyException();
    } else {
      assertThatThrownBy(() -> ParquetFit.require(file, TABLE))
          .isInstanceOf(BadData.class)
          .hasMessageContaining(refusal);
    }
  }
}
