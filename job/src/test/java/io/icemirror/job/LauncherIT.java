package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code scripts/icemirror} on the jars that this build has made. */
class LauncherIT {
  private static final Path CACHE = Path.of("target/cache").toAbsolutePath();
  private static final Pattern WEB_UI = Pattern.compile("Web UI: (\\S+)");

  @TempDir Path folder;

  @Test
  void itRunsAMirrorAndClearsUpAfterOneThatWasKilled() throws Exception {
    try (RunningMirror mirror = new RunningMirror(folder, "")) {
      mirror.database.execute("CREATE TABLE notes (t text)", "INSERT INTO notes VALUES ('one')");
      Path library;
      try (Program killed = launch(Map.of(), "run")) {
        launch(Map.of(), "wait", "--timeout", "2m").finish();
        assertThat(logInWebUi(killed)).contains("Apply to the target");
        library = unpackedLibrary();
      }

      mirror.database.execute("INSERT INTO notes VALUES ('twø')");
      try (Program stopped = launch(Map.of(), "run")) {
        mirror.catchUp();
        assertThat(library).doesNotExist();
        library = unpackedLibrary();
        stopped.process().destroy();
        assertThat(stopped.finish()).contains("Stopping.").doesNotContain("\tat ");
      }
      assertThat(library).doesNotExist();

      Map<String, String> bare = Map.of("ICEMIRROR_CACHE", "off", "LC_ALL", "C");
      assertThat(launch(bare, "sql", "--format", "csv", "FROM public.notes ORDER BY t").finish())
          .containsSubsequence("one", "twø");
    }
  }

  @Test
  void commandsLoadOurClassesFromTheArchive() throws Exception {
    assertThat(launch(Map.of("JAVA_OPTS", "-Xmx256m -Xlog:class+load"), "--version").finish())
        .contains(Main.class.getName() + " source: shared objects file");
  }

  private Program launch(Map<String, String> environment, String... args) throws IOException {
    return Program.start(folder, environment, Program.SCRIPTS.resolve("icemirror"), args);
  }

  private static String logInWebUi(Program job) throws IOException, InterruptedException {
    Matcher address = WEB_UI.matcher(job.printed());
    assertThat(address.find()).as(job.printed()).isTrue();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(address.group(1) + "/jobmanager/log")).build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  private static Path unpackedLibrary() throws IOException {
    try (Stream<Path> files = Files.walk(CACHE.resolve("scratch"), 2)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("libduckdb"))
          .findFirst()
          .orElseThrow();
    }
  }
}
