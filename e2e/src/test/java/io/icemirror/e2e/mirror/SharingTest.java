package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Operation;
import io.icemirror.e2e.harness.TestMirror;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How the stream is shared among the writers. */
class SharingTest {
  @Test
  void oneWriterTakesALightLoadAndAllShareABacklogInOrder() {
    try (TestMirror mirror = new TestMirror().parallelism(3)) {
      mirror.write(
          """
          CREATE TABLE app.t (id int PRIMARY KEY, n int, note text);
          INSERT INTO app.t SELECT i, 0, repeat('x', 600) FROM generate_series(1, 1000) i;
          """);
      mirror.startAndCatchUp();
      long copiedAt = mirror.state().position();
      mirror.until(
          "five batches have changes",
          () -> {
            mirror.database().execute("UPDATE app.t SET n = n + 1 WHERE id = 1");
            return filesByEntry(mirror, copiedAt).size() >= 5;
          });
      long stoppedAt = mirror.capture();
      assertThat(filesByEntry(mirror, copiedAt)).containsOnly(1L);

      mirror.stop();
      // Each fills one block, and changes the rows that the one before it changed.
      for (int i = 0; i < 30; i++) {
        mirror.database().execute("UPDATE app.t SET n = n + 1");
      }
      mirror.start();
      mirror.assertMirrored();
      assertThat(filesByEntry(mirror, stoppedAt)).anyMatch(files -> files > 1);
    }
  }

  /** Returns the number of change files in each later entry that has any. */
  private static List<Long> filesByEntry(TestMirror mirror, long after) {
    List<Long> counts = new ArrayList<>();
    mirror
        .lake()
        .metaLog()
        .read(
            after + 1,
            entry ->
                counts.add(
                    entry.operations().stream()
                        .filter(Operation.Changed.class::isInstance)
                        .count()));
    counts.removeIf(count -> count == 0);
    return counts;
  }
}
