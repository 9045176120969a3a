package io.icemirror.files.load;

import io.icemirror.files.format.BadData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.iceberg.Files;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Checks that Iceberg's readers will read a Parquet file, as it is, as rows of a table. */
final class ParquetFit {
  private ParquetFit() {}

  static void require(Path file, Schema table) throws IOException {
    Schema nothing = new Schema();
    // Without a name mapping, Iceberg would number the columns of a file that has no ids.
    try (CloseableIterable<Object> rows =
        Parquet.read(Files.localInput(file.toFile()))
            .project(nothing)
            .withNameMapping(NameMapping.of())
            .createReaderFunc(
                stored -> {
                  require(
                      ParquetSchemaUtil.convert(stored), ParquetSchemaUtil.hasIds(stored), table);
                  return GenericParquetReaders.buildReader(nothing, stored);
                })
            .build()) {
      // Iceberg reads the footer, and makes its reader, for the first iterator.
      rows.iterator().close();
    }
  }

  private static void require(Schema stored, boolean hasIds, Schema table) {
    for (Types.NestedField field : stored.columns()) {
      Types.NestedField column = table.asStruct().field(field.name());
      if (hasIds
          && !Objects.equals(
              table.findColumnName(field.fieldId()), column == null ? null : field.name())) {
        throw refusal("The file has a field id of its own for it", field);
      } else if (column != null && !fits(field.type(), column.type())) {
        throw refusal(
            "The file has it as %s, and the table as %s".formatted(field.type(), column.type()),
            field);
      }
    }
  }

  private static boolean fits(Type stored, Type wanted) {
    if (stored.isListType() && wanted.isListType()) {
      return fits(stored.asListType().elementType(), wanted.asListType().elementType());
    }
    return wanted.isPrimitiveType()
        && TypeUtil.isPromotionAllowed(stored, wanted.asPrimitiveType());
  }

  private static BadData refusal(String cause, Types.NestedField field) {
    return BadData.inFile(
            "Column %s cannot be added as it is. %s. Use LOAD_MODE = FULL_INGEST."
                .formatted(field.name(), cause))
        .inColumn(field.name());
  }
}
