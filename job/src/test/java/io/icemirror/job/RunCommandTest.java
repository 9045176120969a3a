package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.storage.Json;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands against a real Postgres, with {@code run} as a process of its own. */
class RunCommandTest {
  @TempDir Path folder;
  private final TestDatabase database = TestPostgres.shared().createDatabase();

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  private Cli configure(String url) throws IOException {
    return Cli.in(
        folder,
        """
        name: %s
        source: {url: '%s', tables: [public.*]}
        log: {batch-interval: 200ms}
        target: {apply-interval: 1h}
        """
            .formatted(database.name(), url));
  }

  @Test
  void aMirrorsWholeLife() throws Exception {
    database.execute("CREATE TABLE notes (id int PRIMARY KEY)", "INSERT INTO notes VALUES (1)");
    Cli cli = configure(database.url());
    assertThat(cli.call("check")).contains("literal secret");
    assertThat(cli.status().get("state").asText()).isEqualTo("not_started");

    Path output = folder.resolve("run.out");
    Process job = cli.run(output);
    try {
      cli.call("wait", "--timeout", "5m");
      database.execute("INSERT INTO notes VALUES (2)");
      cli.call("wait", "--live", "--timeout", "5m");
      assertThat(count(cli, "notes$live")).isEqualTo(2);
      assertThat(count(cli, "notes")).isEqualTo(1);
      cli.call("refresh");
      assertThat(count(cli, "notes")).isEqualTo(2);

      cli.call("resnapshot", "public.notes");
      cli.call("wait", "--timeout", "5m");
      assertThat(cli.call("log").lines().filter(line -> line.contains("snapshot done"))).hasSize(2);
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(() -> assertThat(output).content().contains("Streaming 1 table."));

      job.destroy();
      assertThat(job.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(job.exitValue()).isZero();
    } finally {
      job.destroyForcibly().waitFor();
    }
    assertThat(output)
        .content()
        .contains("Web UI: http://127.0.0.1:")
        .doesNotContain("INFO", "\tat ");
    assertThat(folder.resolve(database.name() + ".log"))
        .content()
        .contains("INFO")
        .doesNotContain(database.server().password());

    assertThat(cli.call("drop", "--yes")).contains("These remain");
    assertThat(database.number("SELECT count(*) FROM pg_publication")).isZero();
  }

  private static long count(Cli cli, String table) {
    String query = "SELECT count(*) AS n FROM public.\"" + table + "\"";
    return Json.read(cli.call("sql", "--format", "json", query), JsonNode.class).get("n").asLong();
  }

  @Test
  void aRefusedLoginIsNamedWithoutThePassword() throws IOException {
    Cli cli = configure(database.url("stranger", "s3cret-word"));

    for (String command : List.of("check", "run", "wait")) {
      Cli.Result result = cli.attempt(command);
      assertThat(result.status()).as(command).isEqualTo(1);
      assertThat(result.out() + result.err()).contains("stranger").doesNotContain("s3cret-word");
    }
  }
}
