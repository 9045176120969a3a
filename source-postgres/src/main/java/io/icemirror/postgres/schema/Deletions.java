package io.icemirror.postgres.schema;

import io.icemirror.postgres.catalog.Spelling;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Knows when the stream last took a row out of each table. A delete that spells a renamed object
 * otherwise than its insert did leaves its row in the target, and no trace of that in the source.
 */
final class Deletions {
  /** By table id, the commit of its last update or delete. */
  private long[] lastLsn;

  /** By table id, the commit of the first drop of a relation since the table's last check. */
  private final Map<Integer, Long> firstDrop = new HashMap<>();

  private long commitLsn;

  /** Of the tables that the log has, any may have had a delete just before its end. */
  Deletions(int lastTableId, long endLsn) {
    lastLsn = new long[lastTableId + 1];
    Arrays.fill(lastLsn, endLsn);
  }

  void beginTransaction(long lsn) {
    commitLsn = lsn;
  }

  void noteDelete(int table) {
    if (table >= lastLsn.length) {
      lastLsn = Arrays.copyOf(lastLsn, 2 * table);
    }
    lastLsn[table] = commitLsn;
  }

  void noteDrop(int table) {
    firstDrop.putIfAbsent(table, commitLsn);
  }

  boolean sawDrop(int table) {
    return firstDrop.containsKey(table);
  }

  /** Takes a table's check, and returns whether one of its deletes may have missed its row. */
  boolean mayHaveMissed(int table, Spelling.Check check) {
    Long drop = firstDrop.remove(table);
    long last = table < lastLsn.length ? lastLsn[table] : 0;
    return last > 0
        && ((check.renamed() && last >= check.since())
            || (check.findsRowsByText() && drop != null && last >= drop));
  }
}
