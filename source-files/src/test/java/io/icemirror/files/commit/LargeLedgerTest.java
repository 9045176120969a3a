package io.icemirror.files.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.icemirror.core.commit.Committer;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.store.Ledger;
import io.icemirror.files.store.Ledger.Segment;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.Segments;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Merges and indexes a ledger in a JVM whose heap is smaller than the ledger. */
class LargeLedgerTest {
  private static final int SEGMENTS = 9;
  private static final int RECORDS_IN_SEGMENT = 1_000;

  @Test
  void aLedgerLargerThanTheHeapIsMergedAndLookedUp(@TempDir Path folder) throws Exception {
    try (Lake lake = lake(folder.toString())) {
      LogState state = new Committer(lake, "run", List.of()).takeEpoch();
      List<Ledger.Segment> segments = new ArrayList<>();
      for (int i = 0; i < SEGMENTS; i++) {
        long before = (long) i * RECORDS_IN_SEGMENT;
        segments.add(
            new Segments(lake)
                .write(
                    out ->
                        LongStream.rangeClosed(before + 1, before + RECORDS_IN_SEGMENT)
                            .mapToObj(number -> record(number, lake.clock().millis()))
                            .forEach(out)));
      }
      Operation ledger = new Ledger(1, segments, List.of(), 0).logged(false);
      lake.metaLog().append(state, List.of(state.next(0, List.of(ledger))));
    }
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx40m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                LargeLedgerTest.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(child.waitFor(3, TimeUnit.MINUTES)).isTrue();
    } finally {
      child.destroyForcibly();
    }
    assertThat(Files.readString(output)).contains("9000 files, and the first is known: true");
  }

  public static void main(String[] arguments) {
    try (Lake lake = lake(arguments[0]);
        LedgerCompactor compactor =
            new LedgerCompactor(lake, "run", PipesConfig.DEFAULT, new Names("main"))) {
      Ledger ledger = Ledger.of(lake.metaLog().refresh());
      compactor.follow(ledger);
      Segment merged =
          await()
              .atMost(Duration.ofMinutes(2))
              .until(compactor::finished, Optional::isPresent)
              .orElseThrow()
              .merged();
      try (LoadHistory history = new LoadHistory(lake)) {
        history.follow(
            new Ledger(2, List.of(merged, ledger.segments().get(SEGMENTS - 1)), List.of(), 0));
        System.out.printf(
            "%d files, and the first is known: %b%n",
            history.totals("p").loadedFiles(),
            history.latest("p", record(1, 0).file().path()).isPresent());
      }
    }
  }

  private static LoadRecord record(long number, long time) {
    LoadRecord.Problem problem = new LoadRecord.Problem("x".repeat(6_000), 1, 1, null);
    return new LoadRecord(
        number, "p", new StagedFile(number + ".csv", 1, 1), time, time, 1, 2, 1, 2, problem);
  }

  private static Lake lake(String folder) {
    return Lake.create(
        "shop",
        new LogConfig(folder + "/lake", Duration.ofSeconds(1), Duration.ofDays(1), Map.of()));
  }
}
