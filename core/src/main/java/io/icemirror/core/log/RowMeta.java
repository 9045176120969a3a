package io.icemirror.core.log;

import io.icemirror.core.model.MetaColumn;
import java.util.List;
import java.util.Map;

/**
 * What the {@link MetaColumn}s say of one row of the log.
 *
 * @param xid negative if the row came from no transaction
 * @param position the entry that committed the row
 * @param unfit the original text of each value that its cell does not hold, by source column name
 * @param unchanged the fields whose nulls stand for the values that the row had before
 */
public record RowMeta(
    Kind kind,
    long commitLsn,
    long lsn,
    long xid,
    long commitMicros,
    long position,
    Map<String, String> unfit,
    List<Integer> unchanged) {

  /** Why the row is in the log. */
  public enum Kind {
    SNAPSHOT,
    INSERT,
    /** An I row, as an update left it. */
    UPDATE,
    DELETE
  }

  RowMeta withUnchanged(List<Integer> fields) {
    return new RowMeta(kind, commitLsn, lsn, xid, commitMicros, position, unfit, fields);
  }
}
