package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar, through {@code scripts/submit.sh}, on the Flink that a property names. */
@EnabledIfSystemProperty(
    named = "icemirror.flink",
    matches = ".+",
    disabledReason = "-Dicemirror.flink=FOLDER names an installation of Flink")
class SubmitIT {
  @Test
  void aMirrorGoesOnFromASavepointAtAnotherParallelism(@TempDir Path folder) throws Exception {
    Path home = Path.of(System.getProperty("icemirror.flink"));
    try (RunningMirror mirror = new RunningMirror(folder, "");
        StandaloneCluster flink = new StandaloneCluster(home, folder.resolve("flink"))) {
      flink.start();
      String config = mirror.cli.file().toString();
      mirror.database.execute(
          "CREATE TABLE notes (n int PRIMARY KEY)", "INSERT INTO notes VALUES (1)");
      String first = flink.submit("-c", config);
      mirror.catchUp();
      mirror.database.execute("INSERT INTO notes VALUES (2)");
      mirror.catchUp();
      Path stage = Files.createDirectory(folder.resolve("stage"));
      mirror.cli.call(
          "sql",
          "CREATE TABLE loaded (n int); CREATE STAGE s URL = '%s'; CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO loaded FROM @s"
              .formatted(stage.toUri()));
      String savepoint = flink.stop(first);

      mirror.database.execute("UPDATE notes SET n = 3 WHERE n = 1");
      Files.writeString(stage.resolve("one.csv"), "7\n");
      String second = flink.submit("-c", config, "-s", savepoint, "-p", "3");
      mirror.catchUp();

      assertThat(numbers(mirror, "public.notes")).containsExactly("2", "3");
      assertThat(mirror.cli.call("log")).containsOnlyOnce("snapshot done");
      assertThat(
              flink
                  .get("jobs/" + second + "/checkpoints")
                  .at("/latest/restored/external_path")
                  .asText())
          .isEqualTo(savepoint);
      assertThat(flink.get("jobs/" + second).get("vertices").findValuesAsText("parallelism"))
          .contains("3");
      await()
          .atMost(RunningMirror.PATIENCE)
          .pollInSameThread()
          .untilAsserted(
              () -> {
                mirror.catchUp();
                assertThat(numbers(mirror, "loaded")).containsExactly("7");
              });
    }
  }

  private static List<String> numbers(RunningMirror mirror, String table) {
    String query = "SELECT n FROM " + table + " ORDER BY n";
    return mirror.cli.call("sql", "--format", "csv", query).lines().skip(1).toList();
  }
}
