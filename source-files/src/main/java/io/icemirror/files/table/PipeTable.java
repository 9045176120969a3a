package io.icemirror.files.table;

import io.icemirror.core.model.TableName;
import io.icemirror.files.grammar.Types;
import io.icemirror.files.model.TableColumn;
import io.icemirror.sql.tables.TableDescription;
import java.util.List;

/** A table as it is now, under its exact names. */
public record PipeTable(TableName name, List<TableColumn> columns) {
  /** Returns a table of the target, with its types as pipes fill them. */
  public static PipeTable of(TableDescription table) {
    return new PipeTable(
        table.name(),
        table.columns().stream()
            .map(
                column ->
                    Types.column(
                        column.name(), column.type(), column.nullable(), column.defaultValue()))
            .toList());
  }
}
