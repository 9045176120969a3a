package io.icemirror.core.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When ranges make a snapshot. {@link CommitterSnapshotsTest} has which request it serves. */
class SnapshotAssemblerTest {
  private static final long LSN = 20;
  private static final TableShape SHAPE =
      TableShape.of(
          new TableName("app", "report"),
          List.of(Column.of(100, "n", ValueType.of(ValueType.Kind.LONG))),
          List.of());

  private final SnapshotAssembler assembler = new SnapshotAssembler();
  private LogState log = LogState.empty("id", "shop");
  private long epoch;
  private long request;

  @BeforeEach
  void askForASnapshot() {
    append(0, new Operation.EpochTaken("run"));
    List<SchemaChange> added = List.of(new SchemaChange(SchemaChange.Kind.TABLE_ADDED, ""));
    append(
        10,
        new Operation.Defined(1, added, SHAPE),
        new Operation.SnapshotWanted(1, 0, true, "new"));
    epoch = log.epoch();
    request = log.position();
  }

  @Test
  void aSnapshotWaitsForAllItsRangesAndListsThemInOrder() {
    copied(LSN, 1, 2, "second", 0);
    assertThat(assembler.hasNewsBy(LSN)).isFalse();
    assertThat(take(LSN)).isEmpty();
    copied(LSN, 0, 2, "first", 0);
    assertThat(assembler.hasNewsBy(LSN)).isTrue();
    assertThat(take(LSN)).containsExactly("first", "second");
    assertThat(take(LSN)).isEmpty();
  }

  @Test
  void aSnapshotWaitsUntilTheStreamHasPassedItAndHeardOfItsValues() {
    copied(LSN, 0, 1, "only", 30);
    assertThat(take(LSN - 1)).isEmpty();
    assertThat(take(29)).isEmpty();
    assertThat(take(30)).containsExactly("only");
  }

  @Test
  void aRangeThatIsCopiedAgainReplacesItsFirstCopy() {
    copied(LSN, 0, 1, "first try", 0);
    copied(LSN, 0, 1, "second try", 0);
    assertThat(take(LSN)).containsExactly("second try");
    assertThat(abandoned()).containsExactly("first try");
    assertThat(abandoned()).isEmpty();
  }

  @Test
  void rangesOfTwoSnapshotsAreNeverMixed() {
    copied(LSN, 0, 2, "early", 0);
    copied(LSN + 1, 1, 2, "late", 0);
    assertThat(take(LSN + 1)).isEmpty();
  }

  @Test
  void onlyOneSnapshotOfAPartIsLoggedAndTheOtherIsGivenUp() {
    copied(LSN, 0, 1, "early", 0);
    copied(LSN + 1, 0, 1, "late", 0);
    List<Operation> done = assembler.take(log, 30);
    assertThat(done).hasSize(1);
    append(30, done.get(0));
    assembler.abandonUseless(log, 30);
    assertThat(abandoned()).containsExactly("late");
  }

  @Test
  void aSnapshotOfAnEarlierEpochIsGivenUp() {
    copied(LSN, 0, 1, "only", 0);
    append(10, new Operation.EpochTaken("next run"));
    assertThat(take(LSN)).isEmpty();
    assembler.abandonUseless(log, LSN);
    assertThat(abandoned()).containsExactly("only");
  }

  private void append(long endLsn, Operation... operations) {
    Entry entry = log.next(0, endLsn, 0, List.of(operations));
    assembler.note(entry);
    log = log.after(entry);
  }

  private void copied(long lsn, int range, int ranges, String path, long heardBy) {
    LogFile file =
        new LogFile(range + 1, path, 0, 1, 1, 0, 100, lsn, lsn, 0, List.of(), 0, null, 100);
    assembler.add(
        new Report.Copied(
            epoch, 1, 0, request, lsn, SHAPE.fieldIds(), range, ranges, List.of(file), heardBy));
  }

  private List<String> take(long endLsn) {
    return assembler.take(log, endLsn).stream()
        .flatMap(done -> ((Operation.SnapshotDone) done).files().stream())
        .map(LogFile::path)
        .toList();
  }

  private List<String> abandoned() {
    return assembler.takeAbandoned().stream().map(LogFile::path).toList();
  }
}
