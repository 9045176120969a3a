package io.icemirror.postgres.schema;

import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Knows which new leaves the stream has had from their first row, so that they need no snapshot.
 *
 * <p>The rows of CREATE TABLE AS come between a notice that the command begins and one that
 * describes its table. They are taken on trust, and the second notice must bear that out.
 */
final class NewLeaves {
  private final Continuity continuity;

  /** Relations whose rows may have been passed over. */
  private final Set<Long> passedOver = new HashSet<>();

  /** The tables of the open transaction whose rows were taken on trust. */
  private final Set<Long> unproven = new HashSet<>();

  /** While CREATE TABLE AS runs, the publication's entries from before it began. */
  private @Nullable List<Long> entriesAtStart;

  NewLeaves(Continuity continuity) {
    this.continuity = continuity;
  }

  /**
   * Takes a notice, and returns the leaves that it shows to have begun in the stream. A filled
   * table must have been published before its command began, because its schema may be added
   * meanwhile.
   */
  List<Long> accept(Notice notice) {
    notice.dropped().forEach(passedOver::remove);
    passedOver.addAll(notice.absorbed());
    List<Long> createdInStream = new ArrayList<>(notice.created());
    List<Long> filled = notice.filled();
    List<Long> before = entriesAtStart;
    if (filled != null && before != null) {
      for (Notice.Description description : notice.descriptions()) {
        for (Leaf leaf : continuity.current(description.table()).leaves()) {
          List<Long> entries = leaf.entries();
          if (filled.contains(leaf.oid())
              && entries != null
              && !Collections.disjoint(entries, before)) {
            createdInStream.add(leaf.oid());
          }
        }
      }
    }
    entriesAtStart = filled != null ? null : before != null ? before : notice.filling();
    createdInStream.removeIf(passedOver::contains);
    createdInStream.forEach(unproven::remove);
    return createdInStream;
  }

  boolean isFilling() {
    return entriesAtStart != null;
  }

  void trust(long table) {
    unproven.add(table);
  }

  /** Notes that a relation's rows go nowhere, and returns whether that is news. */
  boolean passOver(long relation) {
    return passedOver.add(relation);
  }

  boolean wasPassedOver(long relation) {
    return passedOver.contains(relation);
  }

  /** Returns the tables that were taken on trust, and that no notice has borne out. */
  List<Long> endTransaction() {
    List<Long> left = List.copyOf(unproven);
    unproven.clear();
    entriesAtStart = null;
    return left;
  }
}
