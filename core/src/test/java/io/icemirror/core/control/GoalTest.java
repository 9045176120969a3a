package io.icemirror.core.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GoalTest {
  private static final int REPORT = 1;

  private LogState log = LogState.empty("log", "shop");

  private long append(Operation... operations) {
    log = log.after(log.next(System.currentTimeMillis(), List.of(operations)));
    return log.position();
  }

  private static Operation defined(int table) {
    Column id = Column.of(100, "id", ValueType.of(ValueType.Kind.LONG));
    return new Operation.Defined(
        table,
        List.of(new SchemaChange(SchemaChange.Kind.TABLE_CREATED, "")),
        TableShape.of(new TableName("app", "t" + table), List.of(id), List.of(100)));
  }

  private long create() {
    return append(defined(REPORT), new Operation.Emptied(REPORT, 0, true));
  }

  private long rewrite() {
    return append(new Operation.SnapshotWanted(REPORT, 0, true, "rewritten"));
  }

  private long copy(long wantedAt) {
    return append(new Operation.SnapshotDone(REPORT, 0, wantedAt, 0, List.of()));
  }

  private long mark() {
    return append(new Operation.Marked("marker " + log.position(), false));
  }

  private static ApplyStatus troubled(long applied, long live, int table, long shownAt) {
    Map<Integer, Long> at = shownAt == 0 ? Map.of() : Map.of(table, shownAt);
    return new ApplyStatus(0, applied, live, 0, 0, 0, false, Map.of(table, "stale"), at, null);
  }

  @Test
  void whatGoesWrongAfterTheMarkerDoesNotCount() {
    long created = create();
    long marker = mark();
    rewrite();
    append(defined(2), new Operation.SnapshotWanted(2, 0, true, "new"));

    Goal goal = Goal.of(log, marker).orElseThrow();
    assertThat(goal.position()).isEqualTo(marker);
    assertThat(goal.inTables(troubled(marker, marker, REPORT, created), log)).isTrue();
    assertThat(goal.inTables(troubled(marker, marker, 2, 0), log)).isTrue();
    assertThat(goal.inViews(troubled(created, marker, REPORT, created), log)).isTrue();
    assertThat(goal.inTables(troubled(created, marker, REPORT, created), log)).isFalse();
  }

  @Test
  void aTableThatWasLeftBehindMustShowTheCopyThatWasDue() {
    long created = create();
    rewrite();
    long marker = mark();
    long again = rewrite();
    assertThat(Goal.of(log, marker)).isEmpty();

    long copied = copy(again);
    long end = rewrite();
    Goal goal = Goal.of(log, marker).orElseThrow();
    assertThat(goal.position()).isEqualTo(copied);
    assertThat(goal.inTables(troubled(end, end, REPORT, created), log)).isFalse();
    assertThat(goal.inViews(troubled(end, end, REPORT, created), log)).isFalse();
    assertThat(goal.inTables(troubled(end, end, REPORT, copied), log)).isTrue();
  }

  @Test
  void theViewsOfOtherTablesDoNotStandInForAMissingOne() {
    long before = mark();
    create();
    long marker = mark();

    Goal goal = Goal.of(log, marker).orElseThrow();
    assertThat(goal.inViews(troubled(before, marker, REPORT, 0), log)).isFalse();
  }

  @Test
  void aRefusalEndsTheWaitForASnapshot() {
    create();
    rewrite();
    long marker = mark();
    long refused = append(Operation.Ended.refused(REPORT, "It has an unlogged partition."));

    assertThat(Goal.of(log, marker).orElseThrow().position()).isEqualTo(refused);
    assertThat(Goal.of(log, mark()).orElseThrow().tables()).isEmpty();
  }
}
