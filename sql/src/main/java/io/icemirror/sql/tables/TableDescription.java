package io.icemirror.sql.tables;

import io.icemirror.core.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table of the target, under the target's exact names. */
public record TableDescription(TableName name, List<Field> columns) {
  /**
   * One column.
   *
   * @param type as the target's DDL spells it, with its length or precision
   * @param defaultValue the SQL of its default, if it has one
   */
  public record Field(String name, String type, boolean nullable, @Nullable String defaultValue) {}

  public TableDescription {
    columns = List.copyOf(columns);
  }
}
