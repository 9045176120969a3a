package io.icemirror.warehouse.catalog;

import io.icemirror.core.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view of the target.
 *
 * @param viewSql the statement that creates the view; null for a table
 */
public record Relation(TableName name, @Nullable String viewSql) {
  public boolean isView() {
    return viewSql != null;
  }
}
