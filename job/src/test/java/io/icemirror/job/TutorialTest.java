package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the tutorial's numbered steps, and compares what they print with what the page shows. A
 * test server takes the place of the one that the page starts, and the test that of the shell.
 */
class TutorialTest {
  private static final String PAGE_URL = "postgresql://postgres@localhost:5544/shop";

  /** A block of commands, and the block of their output if one follows. */
  private static final Pattern STEP =
      Pattern.compile("(?s)```sh\n(?<commands>.*?)```(?:\n\n```text\n(?<output>.*?)```)?");

  /** A line, and its here-document if it has one. */
  private static final Pattern COMMAND =
      Pattern.compile("(?<line>.+?)(?: <<'(?<tag>\\w+)'\n(?<input>(?s:.*?))\\k<tag>)?\n");

  /** The only words that mean the same to a shell and to this test: plain, or in single quotes. */
  private static final Pattern WORD = Pattern.compile("'[^']*'|[\\w-]+");

  private final TestDatabase database = TestPostgres.shared().createDatabase();
  @TempDir private Path folder;
  private Cli cli;
  private Process job;

  @AfterEach
  void cleanUp() {
    if (job != null) {
      job.destroyForcibly().onExit().join();
    }
    database.close();
  }

  @Test
  void eachStepPrintsWhatThePageShows() throws Exception {
    String page = Files.readString(Path.of("../docs/tutorial.md"));
    Matcher step =
        STEP.matcher(page).region(page.indexOf("\n## 1. "), page.indexOf("\n## Afterwards"));
    long compared = 0;
    while (step.find()) {
      StringBuilder printed = new StringBuilder();
      Matcher command = COMMAND.matcher(step.group("commands"));
      while (command.find()) {
        printed.append(run(command.group("line"), command.group("input")));
      }
      if (step.group("output") != null) {
        assertThat(printed.toString()).as(step.group()).matches(asPattern(step.group("output")));
        compared++;
      }
    }
    assertThat(compared).isPositive().isEqualTo(page.lines().filter("```text"::equals).count());
    assertThat(
            database.rows(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
  }

  /** Returns what an icemirror command prints. The page leaves out what other programs do. */
  private String run(String line, String input) throws IOException, InterruptedException {
    switch (line) {
      case "psql shop" -> database.execute(input.split(";\n"));
      case "cat > mirror.yaml" -> {
        assertThat(input).contains(PAGE_URL);
        cli = Cli.in(folder, input.replace(PAGE_URL, database.url()));
      }
      case "icemirror run > run.out 2>&1 &" -> job = cli.run(folder.resolve("run.out"));
      case "kill $! && wait $!" -> {
        job.destroy();
        assertThat(job.waitFor(RunningMirror.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
        assertThat(job.exitValue()).isZero();
      }
      default -> {
        return icemirror(line, input == null ? "" : input);
      }
    }
    return "";
  }

  private String icemirror(String line, String input) {
    List<String> words = WORD.matcher(line).results().map(MatchResult::group).toList();
    if (!line.startsWith("icemirror ") || !String.join(" ", words).equals(line)) {
      fail("Teach this test the tutorial's command: " + line);
    }
    InputStream original = System.in;
    System.setIn(new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)));
    try {
      return cli.call(
          words.get(1),
          words.stream().skip(2).map(word -> word.replace("'", "")).toArray(String[]::new));
    } finally {
      System.setIn(original);
    }
  }

  private static String asPattern(String shown) {
    return shown
        .lines()
        .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line + "\n"))
        .collect(Collectors.joining());
  }
}
