package io.icemirror.postgres.schema;

import io.icemirror.postgres.catalog.Notice.Republication;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Proves that a leaf has been in the publication all along.
 *
 * <p>An entry of the publication never comes back under the same OID. So a leaf that has one entry
 * in two descriptions, and has not moved, was published at every moment between them. If it has
 * none in common, it is continuous only through a change that the stream has shown to be atomic.
 */
final class Continuity {
  /** Why a leaf that cannot be proven continuous needs a snapshot. */
  static final String GAP = "it may have been out of the publication for a moment";

  /**
   * A table with its leaves' entries brought up to date, and the leaves that may have missed rows.
   */
  record Result(SourceTable table, List<Long> gaps) {}

  /** A transaction may describe a leaf before an entry is dropped, and commit after that. */
  private final Set<Long> removed = new HashSet<>();

  /** Returns a description without the entries that the stream has seen dropped. */
  SourceTable current(SourceTable told) {
    return told.withLeaves(told.leaves().stream().map(this::current).toList());
  }

  private Leaf current(Leaf leaf) {
    List<Long> entries = leaf.entries();
    return entries == null || Collections.disjoint(removed, entries)
        ? leaf
        : leaf.withEntries(entries.stream().filter(entry -> !removed.contains(entry)).toList());
  }

  /** Compares the leaves of a description with what was known of them. */
  Result compare(SourceTable known, SourceTable told, boolean fromTrigger) {
    Map<Long, Leaf> before = new HashMap<>();
    known.leaves().forEach(leaf -> before.put(leaf.oid(), leaf));
    List<Leaf> leaves = new ArrayList<>();
    List<Long> gaps = new ArrayList<>();
    for (Leaf leaf : told.leaves()) {
      Leaf was = before.getOrDefault(leaf.oid(), leaf);
      List<Long> old = was.entries();
      List<Long> now = leaf.entries();
      boolean moved =
          was.placement() != 0 && leaf.placement() != 0 && was.placement() != leaf.placement();
      if (moved
          ? !leaf.moved()
          : old != null && now != null && leaf.published() && Collections.disjoint(old, now)) {
        gaps.add(leaf.oid());
      }
      // A trigger can also miss an entry that was added before its transaction committed.
      boolean fewer =
          fromTrigger
              && !moved
              && old != null
              && now != null
              && leaf.published()
              && old.containsAll(now);
      leaves.add(fewer && old != null ? leaf.withEntries(old) : leaf);
    }
    return new Result(told.withLeaves(leaves), gaps);
  }

  void note(Republication change) {
    removed.addAll(change.removed());
  }

  /** Applies a change of the publication, which has been noted, to a table. */
  Result apply(Republication change, SourceTable known) {
    List<Leaf> leaves = new ArrayList<>();
    List<Long> gaps = new ArrayList<>();
    for (Leaf leaf : known.leaves()) {
      List<Long> old = leaf.entries();
      List<Long> now = change.entries().get(leaf.oid());
      if (now != null
          && old != null
          && Collections.disjoint(old, now)
          && Collections.disjoint(old, change.removed())) {
        gaps.add(leaf.oid());
      }
      leaves.add(current(now == null ? leaf : leaf.withEntries(now)));
    }
    return new Result(known.withLeaves(leaves), gaps);
  }
}
