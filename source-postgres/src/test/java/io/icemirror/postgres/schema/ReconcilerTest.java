package io.icemirror.postgres.schema;

import static io.icemirror.postgres.schema.HandSource.column;
import static io.icemirror.postgres.schema.HandSource.dropped;
import static io.icemirror.postgres.schema.HandSource.fresh;
import static io.icemirror.postgres.schema.HandSource.leaf;
import static io.icemirror.postgres.schema.HandSource.partitioned;
import static io.icemirror.postgres.schema.HandSource.stored;
import static io.icemirror.postgres.schema.HandSource.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How much of a description is believed. To believe too much leaves wrong rows in the target. */
class ReconcilerTest {
  private static final SourceTable KNOWN = table(10, "t", column(1, "id"), column(2, "n"));
  private static final SourceTable TREE =
      partitioned(20, leaf(20L, 21L), leaf(20L, 22L, 23L), leaf(20L, 22L, 24L));

  @Test
  void aDescriptionThatHasNeverHeardOfAColumnIsOlderThanWhatIsKnown() {
    assertThat(Reconciler.outdated(KNOWN, table(10, "t", column(1, "id")), false)).isTrue();
    assertThat(Reconciler.outdated(KNOWN, table(10, "t", column(1, "id"), dropped(2)), false))
        .isFalse();
  }

  @Test
  void aChangeIsProvenOnlyByTheTransactionThatMadeIt() {
    SourceTable late = table(10, "t", column(1, "id"), column(2, "renamed"));

    assertThat(
            Reconciler.changedUnseen(KNOWN, table(10, "t", column(1, "id"), fresh(2, "renamed"))))
        .isFalse();
    assertThat(Reconciler.changedUnseen(KNOWN, late)).isTrue();
    assertThat(
            Reconciler.changedUnseen(
                KNOWN, table(10, "t", column(1, "id"), column(2, "n"), column(3, "added"))))
        .isTrue();
    assertThat(Reconciler.outdated(KNOWN, late, false)).isFalse();
    assertThat(Reconciler.outdated(KNOWN, late, true)).isTrue();
  }

  @Test
  void valuesMayHaveBeenRewrittenOnlyIfBothAColumnAndTheStorageAreNew() {
    SourceTable touched = table(10, "t", column(1, "id"), column(2, "n", 7, false, List.of()));

    assertThat(Reconciler.rewrittenUnseen(KNOWN, stored(touched, 11, true), true)).isTrue();
    assertThat(Reconciler.rewrittenUnseen(KNOWN, touched, true)).isFalse();
    assertThat(Reconciler.rewrittenUnseen(KNOWN, stored(KNOWN, 11, true), true)).isFalse();
  }

  @Test
  void aVacuumThatClearsADefaultIsExcusedOnlyWhileTriggersReportRewrites() {
    SourceTable before = table(10, "t", column(1, "id", 1, false, List.of("5")));
    SourceTable after = stored(table(10, "t", column(1, "id", 7, false, List.of())), 11, true);

    assertThat(Reconciler.rewrittenUnseen(before, after, true)).isFalse();
    assertThat(Reconciler.rewrittenUnseen(before, after, false)).isTrue();
  }

  @Test
  void onlyLeavesUnderTheLockedMemberCanHaveLeft() {
    assertThat(departed(20, List.of(21L))).containsExactly(23L, 24L);
    assertThat(departed(22, List.of(24L))).containsExactly(23L);
    assertThat(departed(20, List.of(21L, 22L))).isEmpty();
  }

  @Test
  void aLookAtTheCatalogRemovesOnlyLeavesThatWereKnownBeforeIt() {
    Description look = Description.found(partitioned(20, leaf(20L, 21L)), List.of(23L), null);

    assertThat(Reconciler.departed(TREE, look)).map(Leaf::oid).containsExactly(23L);
  }

  @Test
  void aDescriptionOfOnePartitionKeepsItsSiblingsAndTheTablesKey() {
    SourceTable told = partitioned(20, leaf(20L, 25L)).withKey(List.of());

    SourceTable merged = Reconciler.merge(TREE, 25, told, List.of(leaf(20L, 21L)));

    assertThat(merged.leaves()).map(Leaf::oid).containsExactly(23L, 24L, 25L);
    assertThat(merged.key()).isEqualTo(TREE.key());
  }

  private static List<Long> departed(long subject, List<Long> children) {
    Description told = new Description(subject, true, partitioned(20), children, List.of(), null);
    return Reconciler.departed(TREE, told).stream().map(Leaf::oid).toList();
  }
}
