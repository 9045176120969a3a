package io.icemirror.postgres.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.postgres.SteppedClock;
import io.icemirror.testkit.contract.HandLog;
import io.icemirror.testkit.contract.HandTable;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a table is given up, on a real log and the test's time. */
class CopyFailuresTest {
  private static final int ROUNDS = 4;

  private final SteppedClock clock = new SteppedClock();
  private final CopyFailures copyFailures = new CopyFailures(clock);
  private HandLog log;
  private HandTable report;
  private HandTable other;

  @BeforeEach
  void createTables(@TempDir Path folder) {
    log = new HandLog("shop", folder);
    log.create("orders", "id int key");
    report = log.create("report", "n int");
    other = log.create("other", "n int");
    follow();
  }

  @AfterEach
  void close() {
    log.close();
  }

  @Test
  void aTableThatOutrunsItsCopiesIsGivenUpOnce() {
    for (int round = 0; round < ROUNDS; round++) {
      rewriteAndTry(report);
    }
    assertThat(copyFailures.isExhausted(report.id())).isTrue();
    copyFailures.forget(report.id());
    assertThat(copyFailures.isExhausted(report.id())).isFalse();
  }

  @Test
  void aTableWithAStopAfterEachCopyIsKept() {
    for (int round = 0; round < ROUNDS; round++) {
      settle(report);
      rewriteAndTry(report);
    }
    assertThat(copyFailures.isExhausted(report.id())).isFalse();
  }

  @Test
  void triesDoNotCountWhileTheStreamIsBehindThem() {
    report.wantSnapshot(0, true);
    follow();
    for (int round = 0; round < ROUNDS; round++) {
      copyFailures.tried(report.id(), log.state().endLsn() + 1 + round);
      clock.sleep(CopyFailures.RETRYING);
    }
    assertThat(copyFailures.isExhausted(report.id())).isFalse();
  }

  @Test
  void twoTablesThatAreNeverWholeTogetherAreGivenUp() {
    for (int round = 0; round < ROUNDS; round++) {
      rewriteAndTry(report);
      settle(other);
      rewriteAndTry(other);
      settle(report);
    }
    rewriteAndTry(report);
    assertThat(copyFailures.isExhausted(report.id())).isTrue();
  }

  @Test
  void aTableIsNotBlamedForTheLongCopyOfAnother() {
    rewriteAndTry(other);
    for (int round = 0; round < ROUNDS; round++) {
      settle(report);
      rewriteAndTry(report);
    }
    assertThat(copyFailures.isExhausted(report.id())).isFalse();
    assertThat(copyFailures.isExhausted(other.id())).isFalse();
  }

  @Test
  void aRebuiltTableInheritsTheLossesOfItsPredecessors() {
    for (int round = 0; round < ROUNDS; round++) {
      report.end(true);
      report = log.createFilled("report_" + round, "n int");
      tryOn(report);
    }
    assertThat(copyFailures.isExhausted(report.id())).isTrue();
  }

  @Test
  void onlyATableThatHoldsOthersIsGivenUpForWaiting() {
    HandTable added = log.add("added", "n int");
    report.wantSnapshot(0, true);
    follow();
    assertThat(copyFailures.blocks(report.id(), CopyFailures.WAITING)).isFalse();
    assertThat(copyFailures.blocks(added.id(), CopyFailures.WAITING)).isFalse();
    clock.sleep(CopyFailures.WAITING);
    assertThat(copyFailures.blocks(report.id(), CopyFailures.WAITING)).isTrue();
    assertThat(copyFailures.blocks(added.id(), CopyFailures.WAITING)).isFalse();
  }

  private void settle(HandTable table) {
    table.snapshot(0);
    log.commit();
  }

  private void rewriteAndTry(HandTable table) {
    table.wantSnapshot(0, true);
    tryOn(table);
  }

  private void tryOn(HandTable table) {
    follow();
    copyFailures.tried(table.id(), log.state().endLsn() + 1);
    clock.sleep(CopyFailures.RETRYING.dividedBy(2));
  }

  private void follow() {
    log.commit();
    copyFailures.follow(log.state());
  }
}
