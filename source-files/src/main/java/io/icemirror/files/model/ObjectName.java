package io.icemirror.files.model;

import io.icemirror.core.model.TableName;
import java.util.Locale;

/** The name of a stage, a file format, a pipe or a table, in lower case: case never matters. */
public record ObjectName(String schema, String name) {
  public ObjectName {
    schema = schema.toLowerCase(Locale.ROOT);
    name = name.toLowerCase(Locale.ROOT);
  }

  public static ObjectName of(TableName name) {
    return new ObjectName(name.schema(), name.table());
  }

  public TableName asTable() {
    return new TableName(schema, name);
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }
}
