package io.icemirror.sql.tables;

import io.icemirror.core.model.ValueType;
import java.util.List;

/**
 * A change that lets a table take more rows than before.
 *
 * @param relaxed the exact names of the columns that give up NOT NULL
 */
public record TableChange(List<NewColumn> added, List<String> relaxed) {
  /** A column that takes NULL. The target folds its name as it does the log's names. */
  public record NewColumn(String name, ValueType type) {}

  public TableChange {
    added = List.copyOf(added);
    relaxed = List.copyOf(relaxed);
  }
}
