package io.icemirror.job.launch;

import io.icemirror.core.control.PublishStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.job.Main;
import io.icemirror.job.cluster.EmbeddedCluster;
import io.icemirror.job.config.MirrorConfig;
import io.icemirror.job.output.Logging;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Runs the commands on a throwaway mirror that has no source, so that the JVM sees the classes they
 * load. The classes that only a source would call for are loaded by name.
 */
public final class Rehearsal {
  private static final List<String> PACKAGES = List.of("io/icemirror/", "org/postgresql/");
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final String QUERY =
      "SELECT 1, 'a', 1.5, 2.5::DOUBLE, [true], DATE '2024-02-29', now(), NULL";

  private final PrintWriter console = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
  private final Path config;

  private Rehearsal(Path folder) throws IOException {
    config =
        Files.writeString(
            Files.createDirectories(folder).resolve("mirror.yaml"),
            "name: rehearsal\nlog: {batch-interval: 200ms}\n");
  }

  /** Takes a folder, and {@code run} or {@code commands}. The second uses what the first left. */
  public static void main(String[] args) {
    try {
      Logging.silence();
      loadPackages();
      Rehearsal rehearsal = new Rehearsal(Path.of(args[0]));
      if (args[1].equals("run")) {
        rehearsal.runJob();
      } else {
        rehearsal.runCommands();
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      // What has been loaded so far is still worth archiving.
      e.printStackTrace();
    }
    System.exit(0);
  }

  private void runJob() throws IOException, InterruptedException {
    call("run", "--help");
    call("check");
    Logging.toFile(config.resolveSibling("rehearsal.log"));
    try (EmbeddedCluster cluster = new EmbeddedCluster(Map.of())) {
      MirrorConfig mirror = MirrorConfig.read(config);
      try (Lake lake = Lake.create(mirror.name(), mirror.log())) {
        cluster.submit(mirror);
        call("wait", "--timeout", "30s");
        loadFile(lake);
      }
      call("status");
    }
  }

  /** Takes a row as far as the change logs, whose classes would else load during the first copy. */
  private void loadFile(Lake lake) throws IOException, InterruptedException {
    Path stage = Files.createDirectories(config.resolveSibling("stage"));
    call(
        "sql",
        "CREATE TABLE t (n int); CREATE STAGE s URL = '%s'; CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s"
            .formatted(stage.toUri().toString().replace("'", "%27")));
    Files.writeString(stage.resolve("one.csv"), "1\n");
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!hasPublishedRows(lake) && System.nanoTime() - deadline < 0) {
      Thread.sleep(lake.config().pollInterval().toMillis());
    }
  }

  private static boolean hasPublishedRows(Lake lake) {
    LogState state = lake.metaLog().refresh();
    return state.tables().values().stream().anyMatch(table -> !table.files().isEmpty())
        && lake.status()
            .read(PublishStatus.PART, PublishStatus.class)
            .filter(status -> status.position() >= state.position())
            .isPresent();
  }

  private void runCommands() {
    call("status", "--json");
    call("wait", "--timeout", "0");
    call("refresh", "--timeout", "0");
    call("log");
    call("sql", "--format", "json", QUERY);
    call("sql", QUERY);
  }

  private void call(String... args) {
    String[] all =
        Stream.concat(Stream.of(args), Stream.of("-c", config.toString())).toArray(String[]::new);
    Main.execute(console, console, all);
  }

  private static void loadPackages() throws IOException {
    for (String jar : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      try (ZipFile zip = new ZipFile(jar)) {
        zip.stream()
            .map(ZipEntry::getName)
            .filter(name -> name.endsWith(".class") && PACKAGES.stream().anyMatch(name::startsWith))
            .forEach(name -> load(name.substring(0, name.lastIndexOf('.')).replace('/', '.')));
      }
    }
  }

  private static void load(String name) {
    try {
      Class.forName(name, false, Rehearsal.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      System.err.println("Not archived, as it needs a library that is absent: " + name);
    }
  }
}
