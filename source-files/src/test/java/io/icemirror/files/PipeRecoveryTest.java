package io.icemirror.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.commit.Committer;
import io.icemirror.core.maintenance.Housekeeper;
import io.icemirror.files.commit.PipeRecorder;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.store.Ledger;
import io.icemirror.files.store.Submission;
import io.icemirror.warehouse.DuckDbConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What pipes do while other parts of the job restart, wait or change. */
class PipeRecoveryTest {
  private PipeRig rig;

  @BeforeEach
  void start(@TempDir Path home) throws Exception {
    rig = new PipeRig(home, PipeRig.config());
    rig.sql(
        """
        CREATE TABLE t (id int, name text);
        CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox PATTERN = '.*json'
          FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE""");
    rig.until(() -> !rig.lake().metaLog().refresh().tables().isEmpty());
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void aLoadOutlivesItsEpochAndTheCollector() throws Exception {
    Submission.Load load = submit("a", 1);
    rig.restartCapture();
    housekeep();
    rig.commit();
    assertThat(rig.ledger().segments()).hasSize(1);
    assertThat(fileOf(load)).exists();
    rig.untilRecords(1);
    assertThat(rig.sql("FROM t")).containsExactly("1|a");
  }

  @Test
  void theLoadOfASupersededJobIsDroppedAndItsFileCollected() throws Exception {
    Submission.Load load = submit("a", 1);
    try (PipeRecorder recorder =
        new PipeRecorder(
            rig.lake(),
            "next",
            PipeRig.config(),
            new DuckDbConfig("unused", ApplyConfig.every(Duration.ofHours(1))))) {
      Committer successor = new Committer(rig.lake(), "next", List.of(recorder));
      successor.takeEpoch();
      assertThatThrownBy(rig::commit).hasMessageContaining("Another job has taken over");
      successor.commit(List.of());
    }
    housekeep();
    assertThat(rig.ledger().segments()).isEmpty();
    assertThat(rig.submitted()).isEmpty();
    assertThat(fileOf(load)).doesNotExist();
  }

  @Test
  void aFileThatSharedItsLoadWithADuplicateIsLoadedAgain() throws Exception {
    submit("a", 1);
    rig.sql("ALTER PIPE p SET PIPE_EXECUTION_PAUSED = TRUE");
    rig.restart();
    drop("b", 2);
    rig.planUntil(() -> rig.statuses().get(0).pendingFiles() == 2);
    rig.sql("ALTER PIPE p SET PIPE_EXECUTION_PAUSED = FALSE");
    rig.planUntil(() -> rig.submitted().size() == 2);
    assertThat(rig.submitted().get(1).records()).hasSize(2);
    rig.until(() -> rig.statuses().get(0).pendingFiles() == 0);
    assertThat(rig.sql("FROM t ORDER BY 1")).containsExactly("1|a", "2|b");
  }

  @Test
  void aBusyTargetHoldsUpOnlyThePipesThatNeedIt() throws Exception {
    rig.sql(
        """
        CREATE ICEBERG TABLE lake.events (id bigint);
        CREATE PIPE q AUTO_INGEST = TRUE AS COPY INTO lake.events FROM @inbox PATTERN = '.*csv'""");
    CompletableFuture<Void> free = holdAnswers("a", 1);
    try {
      rig.drop("b.csv", "2\n");
      rig.commitUntil(
          () -> rig.statuses().get(1).loadedRows() == 1 && rig.ledger().unpublished().isEmpty());
      assertThat(rig.statuses()).extracting(PipeStatus::pendingFiles).containsExactly(1, 0);
    } finally {
      free.complete(null);
    }
    rig.untilRecords(2);
    assertThat(rig.sql("FROM t")).containsExactly("1|a");
  }

  @Test
  void aFileIsNotLoadedByALookThatBeganBeforeIt() throws Exception {
    CompletableFuture<Void> free = holdAnswers("a", 1);
    try {
      rig.sql("ALTER TABLE t ADD extra int");
      rig.drop("b.json", "{\"id\": 2, \"extra\": 7}");
      rig.planUntil(() -> rig.statuses().get(0).pendingFiles() == 2);
    } finally {
      free.complete(null);
    }
    rig.untilRecords(2);
    assertThat(rig.sql("FROM t ORDER BY 1")).containsExactly("1|a|null", "2|null|7");
  }

  @Test
  void anIdlePipeAsksTheTargetNothing() {
    AtomicInteger calls = new AtomicInteger();
    rig.beforeAnswer(calls::incrementAndGet);
    AtomicInteger rounds = new AtomicInteger();
    rig.commitUntil(
        () -> {
          rig.pass(Duration.ofDays(1));
          return rounds.incrementAndGet() == 20;
        });
    assertThat(calls).hasValue(0);
  }

  @Test
  void aColumnThatReplacesTheLastOneGetsNoneOfItsValues() throws Exception {
    alterWhileARowIsNotApplied("ALTER TABLE t DROP name; ALTER TABLE t ADD note text");
    assertThat(rig.sql("SELECT id, note FROM t ORDER BY 1"))
        .containsExactly("1|null", "2|null", "3|null");
  }

  @Test
  void aRenamedLastColumnKeepsItsValues() throws Exception {
    alterWhileARowIsNotApplied("ALTER TABLE t RENAME name TO note");
    assertThat(rig.sql("SELECT id, note FROM t ORDER BY 1"))
        .containsExactly("1|a", "2|b", "3|null");
  }

  @Test
  void aMergeForgetsOnlyOldFilesThatHaveLeftTheStage() throws Exception {
    for (int id = 1; id <= 9; id++) {
      if (id == 9) {
        Files.delete(rig.inbox().resolve("f1.json"));
        Files.delete(rig.inbox().resolve("f2.json"));
        rig.pass(Duration.ofDays(15));
      }
      submit("f" + id, id);
      rig.commit();
    }
    rig.commitUntil(() -> rig.ledger().segments().size() == 2);
    assertThat(rig.ledger().segments()).extracting(Ledger.Segment::records).containsExactly(6, 1);
    assertThat(rig.sql("ALTER PIPE p REFRESH")).isEmpty();
  }

  private void alterWhileARowIsNotApplied(String statements) throws Exception {
    drop("a", 1);
    rig.untilRecords(1);
    submit("b", 2);
    rig.commit();
    rig.sql(statements);
    drop("c", 3);
    rig.untilRecords(3);
  }

  /** Stages a file, and returns once the look at its table has been made but not answered. */
  private CompletableFuture<Void> holdAnswers(String name, int id) throws IOException {
    CompletableFuture<Void> free = new CompletableFuture<>();
    AtomicBoolean asked = new AtomicBoolean();
    rig.beforeAnswer(
        () -> {
          asked.set(true);
          free.join();
        });
    drop(name, id);
    rig.planUntil(asked::get);
    return free;
  }

  private Submission.Load submit(String name, int id) throws IOException {
    drop(name, id);
    rig.planUntil(() -> !rig.submitted().isEmpty());
    return rig.submitted().get(0);
  }

  private void drop(String name, int id) throws IOException {
    rig.drop(name + ".json", "{\"id\": %d, \"name\": \"%s\"}".formatted(id, name));
  }

  private void housekeep() {
    new Housekeeper(rig.lake()).work(rig.lake().metaLog().refresh());
  }

  private Path fileOf(Submission.Load load) {
    return Path.of(rig.lake().locate(load.logFiles().get(0).path()));
  }
}
