package io.icemirror.core.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.storage.LogConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which request a snapshot serves, and where in the log it lands. */
class CommitterSnapshotsTest {
  private static final Operation REWRITTEN = new Operation.SnapshotWanted(1, 0, true, "rewritten");
  private static final TableShape SHAPE =
      TableShape.of(
          new TableName("app", "report"),
          List.of(Column.of(100, "n", ValueType.of(ValueType.Kind.LONG))),
          List.of());

  private Lake lake;
  private Committer committer;
  private long epoch;
  private long blocks;
  private long firstRequest;

  @BeforeEach
  void askForASnapshot(@TempDir Path folder) {
    lake =
        Lake.create(
            "shop",
            new LogConfig(folder.toString(), Duration.ofSeconds(5), Duration.ofDays(1), Map.of()));
    committer = new Committer(lake, "run", List.of());
    epoch = committer.takeEpoch().epoch();
    List<SchemaChange> added = List.of(new SchemaChange(SchemaChange.Kind.TABLE_ADDED, ""));
    stream(10, new Operation.Defined(1, added, SHAPE), REWRITTEN);
    assertThat(committer.isUrgent()).isTrue();
    firstRequest = committer.commit(List.of()).position();
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aSnapshotIsLoggedBeforeTheRewriteThatEndsIt() {
    stream(25);
    stream(30, REWRITTEN);
    copied(20);
    LogState log = committer.commit(List.of());
    assertThat(log.table(1).current().valid()).isFalse();
    assertThat(log.table(1).at(log.position() - 1).orElseThrow().valid()).isTrue();
  }

  @Test
  void aSnapshotServesALaterRequestWhoseCauseItHasSeen() {
    copied(20);
    stream(15, REWRITTEN);
    committer.commit(List.of());
    assertThat(committer.isUrgent()).isFalse();
    stream(20);
    assertThat(committer.isUrgent()).isTrue();
    assertThat(committer.commit(List.of()).table(1).current().valid()).isTrue();
  }

  @Test
  void aSnapshotDoesNotServeARequestThatMayBeNewer() {
    stream(21, REWRITTEN);
    committer.commit(List.of());
    copied(20);
    stream(40);
    assertThat(committer.commit(List.of()).table(1).current().valid()).isFalse();
    assertThat(committer.isUrgent()).isFalse();
  }

  private void stream(long endLsn, Operation... operations) {
    blocks++;
    BlockHeader block =
        new BlockHeader(epoch, blocks, blocks, true, endLsn, 0, List.of(operations));
    committer.accept(new Report.Written(epoch, List.of(block), List.of()));
  }

  private void copied(long lsn) {
    committer.accept(
        new Report.Copied(epoch, 1, 0, firstRequest, lsn, SHAPE.fieldIds(), 0, 1, List.of(), 0));
  }
}
