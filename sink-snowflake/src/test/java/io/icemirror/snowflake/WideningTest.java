package io.icemirror.snowflake;

import static io.icemirror.testkit.contract.HandTable.UNCHANGED;
import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.model.Column;
import io.icemirror.core.runtime.Faults;
import io.icemirror.snowflake.standin.StandIn;
import io.icemirror.testkit.contract.HandTable;
import io.icemirror.testkit.contract.Rig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What widenings and comments need beyond the contract, in a target without transactional DDL. */
class WideningTest {
  @RegisterExtension final WithStandIn standIn = new WithStandIn();
  private StandIn service;
  private Rig rig;

  @BeforeEach
  void start(@TempDir Path folder) {
    service = standIn.in(folder);
    rig = new Rig(folder, apply -> Setup.STAGE.factory(service, folder, apply));
  }

  @AfterEach
  void close() {
    Faults.handleWith(point -> {});
    rig.close();
  }

  @Test
  void onlyTheEndsThatStoodForInfinityBecomeIt() throws InterruptedException {
    HandTable table = rig.log().create("t", "d date", "z timestamptz[]");
    table.insert(-719162, List.of(-62135596800000000L, 253402300799999999L)).insert(2932896, null);
    table.addColumn("s", "timestamp", "infinity");
    rig.apply();
    table.widenToText(0, new Column.Widening(false, true), String::valueOf);
    table.widenToText(1, new Column.Widening(true, false), String::valueOf);
    table.widenToText(2, new Column.Widening(true, true), String::valueOf);
    rig.follow();

    for (String relation : List.of("app.t", "app.t$changes")) {
      assertThat(rig.query("SELECT d, z, s FROM " + relation))
          .containsExactlyInAnyOrder(
              "0001-01-01|{-infinity,\"9999-12-31 23:59:59.999999+00\"}|infinity",
              "infinity|null|infinity");
    }
  }

  @Test
  void liveKeepsItsPendingRowsWhileTheApplyRuns() throws InterruptedException {
    HandTable table = rig.log().create("t", "id int key", "n decimal", "v int");
    table.setKey(false, 0);
    table.insert(1, "1.5", 0);
    rig.apply();
    table.update(row(1), 1, UNCHANGED, 1).insert(2, "20", 0);
    rig.follow();

    table.widenToText(1, String::valueOf);
    table.insert(3, "NaN", 0).renameColumn(2, "w");
    Faults.handleWith(
        point -> {
          if (point == Faults.Point.BEFORE_TARGET_COMMIT) {
            throw new IllegalStateException("a crash");
          }
        });
    assertThatThrownBy(rig::follow).hasStackTraceContaining("a crash");
    assertThat(rig.query("SELECT id, n, v FROM app.t$live"))
        .containsExactlyInAnyOrder("1|1.5|1", "2|20|0");

    Faults.handleWith(point -> {});
    rig.follow();
    rig.assertMirrored(table);
  }

  @Test
  void commentWritesNoRowAndReplacesNoView() throws InterruptedException {
    HandTable table = rig.log().create("t", "id int key", "a int").insert(1, 1);
    rig.apply();
    service.drainHistory();

    table.comment("of the table", "of id", "of a");
    rig.follow();

    assertThat(service.drainHistory())
        .extracting(StandIn.Ran::sql)
        .filteredOn(sql -> sql.matches("(?s)(?!SHOW|DESCRIBE)[A-Z ]+ \"APP\".*"))
        .containsExactly(
            "ALTER TABLE IF EXISTS \"APP\".\"T\" SET COMMENT = 'of the table'",
            "ALTER TABLE IF EXISTS \"APP\".\"T\" ALTER COLUMN \"ID\" COMMENT 'of id', COLUMN \"A\" COMMENT 'of a'");
  }

  @Test
  void refusedCommentHoldsNobodyUp() throws InterruptedException {
    HandTable table = rig.log().create("t", "id int key", "a int");
    HandTable other = rig.log().create("other", "id int key");
    rig.apply();
    rig.execute("ALTER TABLE app.t DROP COLUMN a");

    table.comment("of the table", null, "of a");
    other.insert(1);
    rig.follow();

    rig.assertMirrored(other);
  }
}
