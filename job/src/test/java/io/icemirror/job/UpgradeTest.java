package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.storage.Json;
import io.icemirror.testkit.postgres.Script;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens what each release stored: a log, a target, a savepoint, and the script of its objects in
 * Postgres. A fixture is written once, by {@link #writeFixture}, and never changed.
 */
class UpgradeTest {
  private static final Path FIXTURES = Path.of("src/test/fixtures");
  private static final List<String> STORED =
      List.of("lake", "target.duckdb", "savepoint", "setup.sql");
  private static final String BEFORE_SNAPSHOT =
      """
      CREATE TABLE items (id int PRIMARY KEY, name text, price numeric(9,2), tags text[]);
      INSERT INTO items VALUES (1, 'pen', 1.50, '{a,NULL}'), (2, 'ink', 'NaN', NULL);
      CREATE TABLE visits (day date) PARTITION BY RANGE (day);
      CREATE TABLE visits_all PARTITION OF visits DEFAULT;
      INSERT INTO visits VALUES ('2024-02-29'), ('2024-02-29');
      """;
  private static final String APPLIED =
      """
      ALTER TABLE items RENAME name TO title;
      ALTER TABLE items ADD stock int DEFAULT 5;
      UPDATE items SET price = 1.75 WHERE id = 1;
      """;
  private static final String PENDING = "INSERT INTO items VALUES (3, 'pad', 2, '{}', 1);";
  private static final String ITEMS = "SELECT id, title, price, stock FROM %s ORDER BY id";

  @TempDir Path folder;
  private TestDatabase database;
  private Cli cli;
  private Process job;

  @BeforeEach
  void configure() throws IOException {
    database = TestPostgres.shared().createDatabase("fixture");
    cli =
        Cli.in(
            folder,
            """
            name: fixture
            source: {url: '%s', tables: [public.*]}
            log: {location: ./lake, batch-interval: 200ms, retention: 36500d}
            target: {path: ./target.duckdb, apply-interval: 36500d}
            """
                .formatted(database.url()));
    Script.run(database, BEFORE_SNAPSHOT);
  }

  @AfterEach
  void close() throws InterruptedException {
    if (job != null) {
      job.destroyForcibly().waitFor();
    }
    database.close();
  }

  static Stream<Path> fixtures() throws IOException {
    return Files.list(FIXTURES).sorted();
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void whatAReleaseStoredOpensWhole(Path fixture) throws Exception {
    try (FileSystem zip = FileSystems.newFileSystem(fixture)) {
      copyStored(zip.getPath("/"), folder);
    }
    assertThat(cli.call("log")).contains("column renamed", "column added", "snapshot done");
    boolean lostNan = fixture.endsWith("0.1.0.zip");
    assertThat(cli.status().findValuesAsText("unfit_values"))
        .containsExactlyInAnyOrder(lostNan ? "1" : "0", "0");
    assertThat(rows(ITEMS.formatted("public.items")))
        .containsExactly("1,pen,1.75,5", lostNan ? "2,ink,,5" : "2,ink,NaN,5");
    assertThat(rows("SHOW PIPES")).singleElement().asString().contains("feed");
    assertThat(rows("SHOW TASKS")).singleElement().asString().contains("tidy");

    // The source is another cluster, so the job heals as after a failover, and keeps the history.
    Script.run(database, APPLIED + PENDING + Files.readString(folder.resolve("setup.sql")));
    job =
        cli.run(
            folder.resolve("run.out"),
            "--parallelism=3",
            "-Dexecution.state-recovery.path=" + folder.resolve("savepoint").toUri());
    cli.call("wait", "--timeout", "3m");
    assertThat(rows(ITEMS.formatted("public.items"))).contains("2,ink,NaN,5");
    assertThat(cli.status().findValuesAsText("unfit_values")).containsOnly("0");
    Script.run(database, "ALTER TABLE items DROP tags; DELETE FROM items WHERE id = 2;");
    cli.call("wait", "--timeout", "3m");

    JsonNode checkpoints = send(HttpRequest.newBuilder(jobResource("checkpoints")));
    assertThat(checkpoints.at("/latest/restored/is_savepoint").asBoolean()).isTrue();
    for (String relation : List.of("public.items", "public.\"items$live\"")) {
      assertThat(rows(ITEMS.formatted(relation))).containsExactly("1,pen,1.75,5", "3,pad,2,1");
    }
    assertThat(rows("SELECT count(*) FROM public.visits")).containsExactly("2");
    assertThat(
            rows(
                "SELECT _change_type, id, price FROM public.\"items$changes\""
                    + " WHERE _change_type <> 'S' ORDER BY _data_version, _commit_lsn, 1"))
        .containsExactly("D,1,1.5", "I,1,1.75", "I,3,2", "D,2,NaN");
    assertThat(rows("SELECT METADATA$ACTION, id FROM news ORDER BY id"))
        .containsExactly("DELETE,2", "INSERT,3");
    assertThat(rows("SELECT n, file_name, status FROM loaded, icemirror.copy_history"))
        .containsExactly("7,a.csv,Loaded");
  }

  @Test
  @EnabledIfSystemProperty(named = "icemirror.fixture", matches = ".+")
  void writeFixture() throws Exception {
    Files.writeString(folder.resolve("setup.sql"), cli.call("setup", "--print"));
    job = cli.run(folder.resolve("run.out"), "--parallelism=2");
    cli.call("wait", "--timeout", "3m");
    Script.run(database, APPLIED);
    cli.call("wait", "--timeout", "3m");
    Path stage = Files.createDirectory(folder.resolve("stage"));
    cli.call(
        "sql",
        """
        CREATE TABLE loaded (n int);
        CREATE STAGE inbox URL = '%s';
        CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO loaded FROM @inbox;
        CREATE TASK tidy SCHEDULE = '60 MINUTES' AS DELETE FROM loaded WHERE n < 0;
        """
            .formatted(stage.toUri()));
    Files.writeString(stage.resolve("a.csv"), "7\n");
    await().atMost(Duration.ofMinutes(3)).until(() -> !rows("FROM loaded").isEmpty());
    cli.call("sql", "CREATE STREAM news ON TABLE public.items");
    Script.run(database, PENDING);
    cli.call("wait", "--live", "--timeout", "3m");
    stopWithSavepoint();
    cli.call("sql", "CHECKPOINT");

    Path fixture = FIXTURES.resolve(System.getProperty("icemirror.fixture") + ".zip");
    assertThat(fixture).doesNotExist();
    try (FileSystem zip = FileSystems.newFileSystem(fixture, Map.of("create", true))) {
      copyStored(folder, zip.getPath("/"));
    }
  }

  private URI jobResource(String name) throws Exception {
    Matcher web =
        Pattern.compile("Web UI: (\\S+)").matcher(Files.readString(folder.resolve("run.out")));
    assertThat(web.find()).isTrue();
    URI jobs = URI.create(web.group(1) + "/jobs/");
    return jobs.resolve(send(HttpRequest.newBuilder(jobs)).at("/jobs/0/id").asText() + "/" + name);
  }

  private void stopWithSavepoint() throws Exception {
    Path savepoints = folder.resolve("savepoints");
    String body = Json.write(Map.of("targetDirectory", savepoints.toUri().toString()));
    send(
        HttpRequest.newBuilder(jobResource("stop"))
            .POST(HttpRequest.BodyPublishers.ofString(body)));
    assertThat(job.waitFor(3, TimeUnit.MINUTES)).isTrue();
    try (Stream<Path> taken = Files.list(savepoints)) {
      Files.move(taken.findFirst().orElseThrow(), folder.resolve("savepoint"));
    }
  }

  private static JsonNode send(HttpRequest.Builder request) throws Exception {
    return Json.read(
        HttpClient.newHttpClient()
            .send(request.build(), HttpResponse.BodyHandlers.ofString())
            .body(),
        JsonNode.class);
  }

  private List<String> rows(String query) {
    return cli.call("sql", "--format", "csv", query).lines().skip(1).toList();
  }

  private static void copyStored(Path from, Path to) throws IOException {
    for (String name : STORED) {
      try (Stream<Path> tree = Files.walk(from.resolve(name))) {
        for (Path path : tree.toList()) {
          Files.copy(path, to.resolve(from.relativize(path).toString()));
        }
      }
    }
  }
}
