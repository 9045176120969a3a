package io.icemirror.sql.catalog;

import io.icemirror.core.model.TableName;
import io.icemirror.sql.error.SqlException;

/** What {@code CREATE [OR REPLACE] kind [IF NOT EXISTS] name} says, with the name made full. */
public record Creation(UserObjectKind<?> kind, TableName name, IfExists ifExists) {
  /** What CREATE does if the name is taken. */
  public enum IfExists {
    FAIL,
    REPLACE,
    KEEP
  }

  /**
   * Tells whether to make the object. A store that has no transactions asks again when it writes.
   *
   * @throws SqlException if the name is taken, and the statement does not allow for that
   */
  public boolean proceeds(boolean taken) {
    if (taken && ifExists == IfExists.FAIL) {
      throw kind.taken(name);
    }
    return !taken || ifExists == IfExists.REPLACE;
  }
}
