package io.icemirror.core.log;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Iceberg schema of a change log. */
final class ChangeLogSchema {
  private ChangeLogSchema() {}

  /** Returns the meta columns alone. A catalog that numbers them anew arrives at the same ids. */
  static Schema initial() {
    return new Schema(metaFields());
  }

  /** Has {@link Column#DATA_VERSION} too if {@code versions}. */
  static Schema of(TableShape shape, boolean versions) {
    List<Types.NestedField> fields = metaFields();
    if (versions) {
      Column version = Column.DATA_VERSION;
      fields.add(field(version.id(), version.name(), version.type()));
    }
    // Iceberg indexes a list's element under this name, and refuses a second use of it.
    Set<String> elements =
        shape.fields().stream()
            .filter(column -> column.type().list())
            .map(column -> column.name() + ".element")
            .collect(Collectors.toSet());
    for (Column column : shape.fields()) {
      String name = column.name() + (elements.contains(column.name()) ? "$" + column.id() : "");
      fields.add(field(column.id(), name, column.type()));
    }
    return new Schema(fields);
  }

  private static List<Types.NestedField> metaFields() {
    List<Types.NestedField> fields = new ArrayList<>();
    for (MetaColumn column : MetaColumn.values()) {
      fields.add(field(column.id(), column.columnName(), column.type()));
    }
    return fields;
  }

  private static Types.NestedField field(int id, String name, ValueType type) {
    Type element =
        switch (type.kind()) {
          case BOOLEAN -> Types.BooleanType.get();
          case SMALLINT, INT -> Types.IntegerType.get();
          case LONG -> Types.LongType.get();
          case FLOAT -> Types.FloatType.get();
          case DOUBLE -> Types.DoubleType.get();
          case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
          case DATE -> Types.DateType.get();
          case TIME -> Types.TimeType.get();
          case TIMESTAMP -> Types.TimestampType.withoutZone();
          case TIMESTAMPTZ -> Types.TimestampType.withZone();
          case STRING, INTERVAL, UUID, JSON, JSONB -> Types.StringType.get();
          case BINARY -> Types.BinaryType.get();
        };
    return Types.NestedField.optional(
        id, name, type.list() ? Types.ListType.ofOptional(id + 1, element) : element);
  }
}
