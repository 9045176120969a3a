package io.icemirror.postgres.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableState;
import io.icemirror.core.runtime.Secret;
import io.icemirror.postgres.SteppedClock;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.expression.RowFilter;
import io.icemirror.postgres.snapshot.CopyBoard.PartId;
import io.icemirror.testkit.contract.HandLog;
import io.icemirror.testkit.contract.HandTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every range of a part is copied once, and all from one snapshot that is still of use. */
class CopyBoardTest {
  private final SteppedClock clock = new SteppedClock();
  private final CopyBoard board = new CopyBoard(clock);
  private HandLog log;
  private HandTable table;
  private PartId part;

  @BeforeEach
  void wantASnapshot(@TempDir Path folder) {
    log = new HandLog("shop", folder);
    table = log.add("t", "n int");
    part = new PartId(table.id(), 0);
    follow();
  }

  @AfterEach
  void close() {
    log.close();
  }

  private void follow() {
    log.commit();
    Map<PartId, TableState> wanted = new HashMap<>();
    log.state().mirroredTables().stream()
        .filter(TableState::awaitsSnapshot)
        .forEach(each -> wanted.put(new PartId(each.id(), 0), each));
    board.follow(log.state(), wanted);
  }

  /** Starts a copy in a snapshot that lies so far beyond the log's end, and returns its LSN. */
  private long start(HandTable copied, int ranges, long ahead, boolean urgent) {
    LogState state = log.state();
    long lsn = state.endLsn() + ahead;
    Range.Copy copy =
        new Range.Copy(
            state.epoch(),
            copied.id(),
            0,
            state.table(copied.id()).current().parts().get(0L).wantedAt(),
            "",
            lsn,
            0,
            1,
            1,
            new Range.Fields(copied.shape(), Map.of(), Map.of(), Map.of()),
            RowFilter.NONE,
            false,
            ranges,
            ranges);
    board.start(
        new PartId(copied.id(), 0),
        IntStream.range(0, ranges).mapToObj(i -> new Range(copy, i, i, i + 1)).toList(),
        urgent);
    return lsn;
  }

  private Range next() {
    return board.next().orElseThrow();
  }

  @Test
  void eachRangeIsHandedOutOnceAndTheSnapshotIsNeededUntilTheLastIsDone() {
    assertThat(board.due()).containsExactly(part);
    long lsn = start(table, 2, 1, false);
    Range first = next();
    Range second = next();

    assertThat(List.of(first.index(), second.index())).containsExactly(0, 1);
    assertThat(board.next()).isEmpty();
    board.finish(second.succeeded(5));
    assertThat(board.needs(lsn)).isTrue();
    board.finish(first.succeeded(5));
    assertThat(board.needs(lsn)).isFalse();
    assertThat(board.abandon(lsn, "it was closed")).isEmpty();
    assertThat(board.due()).isEmpty();
  }

  @Test
  void aRangeThatFailsIsCopiedAgainAfterAPause() {
    start(table, 1, 1, false);
    Range range = next();

    board.finish(range.failed("the connection broke", false));

    assertThat(board.next()).isEmpty();
    clock.sleep(Duration.ofSeconds(1));
    assertThat(board.next()).contains(range);
  }

  @Test
  void aHopelessRangeEndsTheWholeAttempt() {
    long lsn = start(table, 2, 1, false);

    board.finish(next().failed("it was rewritten", true));
    clock.sleep(Duration.ofSeconds(1));

    assertThat(board.next()).isEmpty();
    assertThat(board.needs(lsn)).isFalse();
    assertThat(board.due()).containsExactly(part);
  }

  @Test
  void aLateRangeOfALostSnapshotDoesNotCountForTheNext() {
    long lost = start(table, 1, 1, false);
    Range late = next();
    assertThat(board.abandon(lost, "its connection was lost")).containsExactly(part);
    long lsn = start(table, 1, 2, false);
    assertThat(board.uselessRanges()).containsExactly(late);

    board.finish(late.succeeded(5));

    assertThat(board.needs(lsn)).isTrue();
    assertThat(next().copy().lsn()).isEqualTo(lsn);
  }

  @Test
  void aSnapshotServesALaterRequestOnlyIfItHasSeenThatRequestsTransaction() {
    long lsn = start(table, 1, 1_500_000, false);

    table.wantSnapshot(0, true);
    follow();
    assertThat(log.state().endLsn()).isLessThan(lsn);
    assertThat(board.needs(lsn)).isTrue();

    table.wantSnapshot(0, true);
    follow();
    assertThat(log.state().endLsn()).isGreaterThan(lsn);
    assertThat(board.due()).containsExactly(part);
  }

  @Test
  void aCopyThatLacksANewColumnBeginsAgain() {
    start(table, 1, 1, false);

    table.addColumn("added", "int", null);
    follow();

    assertThat(board.due()).containsExactly(part);
    assertThat(board.lastFailure(part)).contains("its columns changed");
  }

  @Test
  void aCopyOfAnEarlierEpochBeginsAgain() {
    start(table, 1, 1, false);

    log.log(new Operation.EpochTaken("another run"));
    follow();

    assertThat(board.due()).containsExactly(part);
    assertThat(board.lastFailure(part)).contains("the job restarted");
  }

  @Test
  void aTableThatOthersWaitForComesBeforeASmallerOne() {
    HandTable urgent = log.add("urgent", "n int");
    follow();
    start(table, 1, 1, false);
    start(urgent, 2, 1, true);

    assertThat(List.of(next(), next(), next()))
        .map(range -> range.copy().table())
        .containsExactly(urgent.id(), urgent.id(), table.id());
  }

  @Test
  void aFailureToEndAUselessCopyIsPassedOn() {
    long lsn = start(table, 1, 1, false);
    next();
    board.abandon(lsn, "its connection was lost");
    Sessions sessions =
        new Sessions(
            new PostgresConnector("shop", SourceConfig.of(Secret.literal("no URL"), "app.*")));
    List<MirrorException> failures = new ArrayList<>();

    new OpenSnapshots(
            board, new LockWatch(sessions, new InstalledNames("shop")), closed -> {}, failures::add)
        .giveWay();

    assertThat(failures)
        .singleElement()
        .extracting(Throwable::getMessage)
        .asString()
        .contains("source.url");
  }
}
