package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tasks as the running job's scheduler runs them. */
class ScheduledTasksTest {
  @Test
  void aScheduledTaskRunsTheStatementsOfPipesAndOtherTasks(@TempDir Path folder) throws Exception {
    Cli cli =
        Cli.in(folder, "name: shop\nlog: {batch-interval: 200ms}\ntarget: {apply-interval: 200ms}");
    Path inbox = Files.createDirectory(folder.resolve("inbox"));
    Files.writeString(inbox.resolve("a.csv"), "7\n");
    cli.call(
        "sql",
        """
        CREATE TABLE t (id int); CREATE TABLE seen (state text);
        CREATE STAGE s URL = '%s'; CREATE PIPE p AS COPY INTO t FROM @s;
        CREATE TASK note AS INSERT INTO seen SELECT SYSTEM$PIPE_STATUS('p') ->> 'executionState';
        CREATE TASK feed SCHEDULE = '1 SECOND' AS BEGIN
          ALTER PIPE p REFRESH; EXECUTE TASK note; ALTER TASK feed SUSPEND;
        END;
        ALTER TASK feed RESUME"""
            .formatted(inbox.toUri()));

    Process job = cli.run(folder.resolve("run.out"));
    try {
      await()
          .atMost(RunningMirror.PATIENCE)
          .pollInterval(Duration.ofSeconds(1))
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThat(cli.call("sql", "--format", "csv", "FROM t, seen"))
                      .isEqualTo("id,state\n7,RUNNING\n"));
    } finally {
      job.destroyForcibly().onExit().join();
    }
  }
}
