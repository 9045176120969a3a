package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.TableKind;
import io.icemirror.core.runtime.Faults;
import io.icemirror.e2e.harness.Job;
import io.icemirror.e2e.harness.PipeScript;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.operators.common.MirrorSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Pipes in the Flink job. */
class PipesJobTest {
  private static final int FILES = 40;

  private static MirrorSpec withoutSource(TestMirror mirror) {
    return new MirrorSpec(mirror.name(), null, mirror.spec().log(), mirror.spec().target());
  }

  @Test
  void aJobWithoutASourceLoadsEachFileOnceThroughAFailover() throws Exception {
    try (TestMirror mirror = new TestMirror()) {
      MirrorSpec spec = withoutSource(mirror);
      Path inbox = Files.createDirectory(mirror.folder().resolve("inbox"));
      PipeScript.run(
          spec,
          """
          CREATE TABLE t (id int); CREATE STAGE s URL = '%s';
          CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s"""
              .formatted(inbox));
      AtomicInteger appends = new AtomicInteger();
      Faults.handleWith(
          point -> {
            if (point == Faults.Point.AFTER_APPEND && appends.incrementAndGet() <= 2) {
              throw new IllegalStateException("A fault that the test injects");
            }
          });
      try {
        Job job = mirror.start(spec);
        for (int file = 0; file < FILES; file++) {
          Files.move(
              Files.writeString(mirror.folder().resolve("draft"), file + "\n"),
              inbox.resolve(file + ".csv"));
          int seen = Math.min(2, file / 10);
          mirror.until("an append", () -> appends.get() >= seen);
        }
        mirror.until(
            "all files are loaded",
            () ->
                mirror
                    .query("SELECT count(DISTINCT file_name) FROM icemirror.copy_history")
                    .equals(List.of("" + FILES)));
        assertThat(job.ending()).isEmpty();
      } finally {
        Faults.handleWith(point -> {});
      }
      assertThat(mirror.query("SELECT count(*) || ' ' || count(DISTINCT id) FROM t"))
          .containsExactly(FILES + " " + FILES);
    }
  }

  @Test
  void aPipeAddsAColumnAndLoadsWhileApplyIsSuspended() throws Exception {
    try (TestMirror mirror = new TestMirror()) {
      MirrorSpec spec = withoutSource(mirror);
      Path inbox = Files.createDirectory(mirror.folder().resolve("inbox"));
      PipeScript.run(
          spec,
          """
          CREATE TABLE t (id int);
          ALTER TABLE t SET ENABLE_SCHEMA_EVOLUTION = TRUE;
          CREATE STAGE s URL = '%s';
          CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s
            FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"""
              .formatted(inbox));
      mirror.lake().requests().setSuspended(true);
      mirror.start(spec);
      Files.move(
          Files.writeString(mirror.folder().resolve("draft"), "{\"id\": 1, \"note\": \"a\"}"),
          inbox.resolve("a.json"));
      mirror.until(
          "the file is in the log",
          () ->
              mirror.state().tablesOf(TableKind.APPENDED).stream()
                  .anyMatch(table -> !table.files().isEmpty()));
      mirror.lake().requests().setSuspended(false);
      mirror.until("the row is applied", () -> mirror.query("FROM t").equals(List.of("1|a")));
    }
  }

  @Test
  void captureAndPipesFailApart() throws Exception {
    try (TestMirror mirror = new TestMirror()) {
      mirror.write("CREATE TABLE items (id int PRIMARY KEY)");
      Path inbox = Files.createDirectory(mirror.folder().resolve("inbox"));
      PipeScript.run(
          mirror.spec(),
          """
          CREATE TABLE t (id int); CREATE STAGE s URL = '%s';
          CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s"""
              .formatted(inbox));
      mirror.startAndCatchUp();
      long epoch = mirror.state().epoch();
      AtomicInteger loads = new AtomicInteger();
      AtomicBoolean failCapture = new AtomicBoolean();
      CompletableFuture<Void> goOn = new CompletableFuture<>();
      Faults.handleWith(
          point -> {
            if (point == Faults.Point.AFTER_FILE_WRITE
                && Thread.currentThread().getName().endsWith("loader")) {
              if (loads.incrementAndGet() == 1) {
                throw new AssertionError("An error that the test injects");
              }
              goOn.join();
            } else if (point == Faults.Point.BEFORE_APPEND && failCapture.getAndSet(false)) {
              throw new IllegalStateException("A fault that the test injects");
            }
          });
      try {
        Files.move(
            Files.writeString(mirror.folder().resolve("draft"), "7\n"), inbox.resolve("a.csv"));
        mirror.until("the load is tried again", () -> loads.get() == 2);
        mirror.capture();
        assertThat(mirror.state().epoch()).isEqualTo(epoch);

        failCapture.set(true);
        mirror.write("INSERT INTO items VALUES (1)");
        mirror.until("capture has restarted", () -> mirror.state().epoch() > epoch);
        mirror.capture();
        goOn.complete(null);
        mirror.until("the file is loaded", () -> mirror.query("FROM t").equals(List.of("7")));
        assertThat(loads).hasValue(2);
      } finally {
        goOn.complete(null);
        Faults.handleWith(point -> {});
      }
    }
  }
}
