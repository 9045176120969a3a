package io.icemirror.files.table;

import io.icemirror.files.model.TableColumn;
import io.icemirror.sql.tables.TableChange;
import java.util.List;

/**
 * What a table needs before it can take a file.
 *
 * @param relaxed the columns that must give up NOT NULL
 */
public record Evolution(List<TableColumn> added, List<String> relaxed) {
  public TableChange toChange() {
    return new TableChange(
        added.stream()
            .map(column -> new TableChange.NewColumn(column.name(), column.requireType()))
            .toList(),
        relaxed);
  }
}
