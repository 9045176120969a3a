package io.icemirror.core.log.parquet;

import io.icemirror.core.model.ValueType;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/**
 * A column as Parquet describes it, following Iceberg's mapping of types.
 *
 * @param searched whether readers filter on the column, so that even its strings deserve bounds
 */
record ParquetField(int id, String name, ValueType type, boolean searched) {
  private static final String LIST = "list";
  private static final String ELEMENT = "element";

  Type physicalType() {
    return switch (type.kind()) {
      case BOOLEAN -> Type.BOOLEAN;
      case SMALLINT, INT, DATE -> Type.INT32;
      case LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> Type.INT64;
      case FLOAT -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      case DECIMAL ->
          type.precision() <= 9
              ? Type.INT32
              : type.precision() <= 18 ? Type.INT64 : Type.FIXED_LEN_BYTE_ARRAY;
      case STRING, INTERVAL, UUID, JSON, JSONB, BINARY -> Type.BYTE_ARRAY;
    };
  }

  /** Returns the bytes of a value, not counting the contents of a string. */
  int width() {
    return switch (physicalType()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT, BYTE_ARRAY -> 4;
      case INT64, DOUBLE -> 8;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> TypeUtil.decimalRequiredBytes(type.precision());
    };
  }

  List<String> path() {
    return type.list() ? List.of(name, LIST, ELEMENT) : List.of(name);
  }

  List<SchemaElement> schema() {
    if (!type.list()) {
      return List.of(leaf(name, id));
    }
    return List.of(
        optional(name, id)
            .setNum_children(1)
            .setConverted_type(ConvertedType.LIST)
            .setLogicalType(LogicalType.LIST(new ListType())),
        new SchemaElement(LIST).setRepetition_type(FieldRepetitionType.REPEATED).setNum_children(1),
        leaf(ELEMENT, id + 1));
  }

  private static SchemaElement optional(String name, int id) {
    return new SchemaElement(name).setRepetition_type(FieldRepetitionType.OPTIONAL).setField_id(id);
  }

  private SchemaElement leaf(String leafName, int leafId) {
    SchemaElement leaf = optional(leafName, leafId).setType(physicalType());
    if (physicalType() == Type.FIXED_LEN_BYTE_ARRAY) {
      leaf.setType_length(width());
    }
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INT, LONG, FLOAT, DOUBLE, BINARY -> leaf;
      case DECIMAL ->
          leaf.setConverted_type(ConvertedType.DECIMAL)
              .setPrecision(type.precision())
              .setScale(type.scale())
              .setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), type.precision())));
      case DATE ->
          leaf.setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIME ->
          leaf.setConverted_type(ConvertedType.TIME_MICROS)
              .setLogicalType(LogicalType.TIME(new TimeType(false, micros)));
      case TIMESTAMP, TIMESTAMPTZ ->
          leaf.setConverted_type(ConvertedType.TIMESTAMP_MICROS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(type.kind() == ValueType.Kind.TIMESTAMPTZ, micros)));
      case STRING, INTERVAL, UUID, JSON, JSONB ->
          leaf.setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
    };
  }
}
