package io.icemirror.postgres.schema;

import static io.icemirror.postgres.schema.HandSource.CODECS;
import static io.icemirror.postgres.schema.HandSource.column;
import static io.icemirror.postgres.schema.HandSource.config;
import static io.icemirror.postgres.schema.HandSource.dropped;
import static io.icemirror.postgres.schema.HandSource.fresh;
import static io.icemirror.postgres.schema.HandSource.leaf;
import static io.icemirror.postgres.schema.HandSource.partitioned;
import static io.icemirror.postgres.schema.HandSource.rules;
import static io.icemirror.postgres.schema.HandSource.stored;
import static io.icemirror.postgres.schema.HandSource.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Column;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.config.SourceConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which field takes each column's values, and when the rows in the log no longer give them. */
class ReshaperTest {
  private static final Attribute ID = column(1, "id");
  private static final SourceTable FIRST = table(10, "t", ID, column(2, "a"), column(3, "b"));

  private SourceConfig config = config();
  private Tracked tracked;

  /** Moves on to a description, and returns whether that costs a snapshot. */
  private boolean reshape(SourceTable table) {
    Reshaper.Result result =
        new Reshaper(config, CODECS, tracked, table, InheritedRules.of(table, List.of()), Map.of())
            .reshape(table.tableName());
    tracked = new Tracked(1, result.shape(), result.origin(), true, null);
    return result.snapshotReason() != null;
  }

  private int field(int number) {
    return tracked.origin().fieldOf(number);
  }

  @Test
  void columnsThatSwapNamesKeepTheirValues() {
    reshape(FIRST);
    int second = field(2);

    assertThat(reshape(table(10, "t", ID, fresh(2, "b"), fresh(3, "a")))).isFalse();

    assertThat(field(2)).isEqualTo(second);
    assertThat(tracked.shape().field(second).name()).isEqualTo("b");
  }

  @Test
  void aColumnWithADroppedOnesNameDoesNotGetItsValues() {
    reshape(FIRST);
    int old = field(3);

    assertThat(reshape(table(10, "t", ID, column(2, "a"), dropped(3), fresh(4, "b")))).isFalse();

    assertThat(tracked.shape().retired()).map(Column::id).containsExactly(old);
    assertThat(tracked.shape().lineage(tracked.shape().field(field(4)), 1))
        .map(Column::id)
        .doesNotContain(old);
  }

  @Test
  void olderRowsGetANewColumnsDefaultOnlyIfItIsProvenAndTheSameInEveryLeaf() {
    reshape(table(10, "t", ID));
    Tracked first = tracked;

    assertThat(reshape(table(10, "t", ID, fresh(2, "n", "7")))).isFalse();
    assertThat(tracked.shape().field(field(2)).initial().asInt()).isEqualTo(7);
    for (Attribute doubtful : List.of(fresh(2, "n", "7", "8"), column(2, "n"))) {
      tracked = first;
      assertThat(reshape(table(10, "t", ID, doubtful))).isTrue();
    }
  }

  @Test
  void anExcludedColumnStaysOutThroughRenamesAndReturnsOnlyWithASnapshot() {
    config = config(rules("t", null, "a"));
    reshape(FIRST);
    SourceTable renamed = table(10, "u", ID, fresh(2, "c"), column(3, "b"));

    assertThat(reshape(renamed)).isFalse();
    assertThat(field(2)).isZero();

    config = config();
    assertThat(reshape(renamed)).isTrue();
    assertThat(field(2)).isPositive();
  }

  @Test
  void aKeyWithAnExcludedColumnIsNoKey() {
    config = config(rules("t", null, "a"));

    reshape(FIRST.withKey(List.of(1, 2)));

    assertThat(tracked.shape().key()).isEmpty();
  }

  @Test
  void equalKeysInTwoPartitionsAreTwoRows() {
    reshape(partitioned(20, leaf(20L, 21L)));

    assertThat(tracked.shape().keyColumns())
        .map(Column::name)
        .containsExactly("id", Column.PARTITION);
  }

  @Test
  void aNewKeyCostsASnapshotOnlyIfDeletesCarriedJustTheOldOne() {
    for (boolean full : List.of(true, false)) {
      tracked = null;
      reshape(stored(FIRST, 10, full));

      assertThat(reshape(stored(FIRST, 10, full).withKey(List.of(2)))).isEqualTo(!full);
      assertThat(tracked.shape().keySince()).isEqualTo(2);
    }
  }

  @Test
  void aFilterCostsASnapshotWhenItComesToReadAnotherColumn() {
    config = config(rules("t", "a = 1"));
    reshape(FIRST);

    assertThat(reshape(table(10, "t", ID, column(2, "a"), fresh(3, "c")))).isFalse();
    assertThat(reshape(table(10, "t", ID, fresh(2, "c"), fresh(3, "a")))).isTrue();
  }
}
