package io.icemirror.postgres.schema;

import io.icemirror.postgres.catalog.SourceTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * Pairs the tables of a source that starts anew with those that the log knows. OIDs count first, as
 * tables may have swapped names. The rest go by name, because a restored table has another OID and
 * other column numbers.
 *
 * @param matches by OID in the new source, the known table, numbered as the new one is
 * @param unmatched the known tables that the new source lacks
 */
record RestartMatch(Map<Long, Tracked> matches, List<Tracked> unmatched) {
  /** {@code sameDatabase} says whether OIDs still mean what they meant. */
  static RestartMatch match(List<Tracked> known, List<SourceTable> tables, boolean sameDatabase) {
    RestartMatch restart = new RestartMatch(new HashMap<>(), new ArrayList<>(known));
    restart.unmatched.sort(Comparator.comparing(Tracked::selected).reversed());
    BiPredicate<Tracked, SourceTable> sameOid =
        (old, table) -> sameDatabase && old.table().oid() == table.oid();
    restart.pair(tables, sameOid, sameOid);
    restart.pair(tables, (old, table) -> old.shape().source().equals(table.tableName()), sameOid);
    return restart;
  }

  private void pair(
      List<SourceTable> tables,
      BiPredicate<Tracked, SourceTable> same,
      BiPredicate<Tracked, SourceTable> sameNumbers) {
    for (SourceTable table : tables) {
      for (Iterator<Tracked> rest = unmatched.iterator();
          rest.hasNext() && !matches.containsKey(table.oid()); ) {
        Tracked old = rest.next();
        if (same.test(old, table)) {
          matches.put(
              table.oid(),
              sameNumbers.test(old, table)
                  ? old
                  : old.with(old.shape(), old.origin().renumberedAs(table)));
          rest.remove();
        }
      }
    }
  }
}
