package io.icemirror.core.plan;

import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;

/**
 * What a target records about one of its tables.
 *
 * @param position the table holds the log's rows as of this position. It moves only when a step
 *     touches the table, so it is usually behind the target's
 */
public record AppliedTable(int id, TableShape shape, long position) {
  public TableKind kind() {
    return TableKind.of(id);
  }

  public TableName name() {
    return shape.target();
  }
}
