package io.icemirror.job.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.job.config.MirrorConfig;
import io.icemirror.job.output.Format;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PromptTest {
  @TempDir Path folder;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  /** Hands over one chunk at a time, with a pause before each, as a person at a keyboard does. */
  private static Reader typing(String... chunks) {
    Iterator<String> left = List.of(chunks).iterator();
    return new Reader() {
      @Override
      public int read(char[] buffer, int offset, int length) {
        if (!left.hasNext()) {
          return -1;
        }
        String chunk = left.next();
        chunk.getChars(0, chunk.length(), buffer, offset);
        return chunk.length();
      }

      @Override
      public void close() {}
    };
  }

  private void run(boolean interactive, String... chunks) throws Exception {
    MirrorConfig config =
        MirrorConfig.read(Files.writeString(folder.resolve("m.yaml"), "name: shop"));
    try (SqlTarget target = config.createTarget();
        SqlSession session = new SqlSession(target, List.of(), warning -> {})) {
      BufferedReader in = new BufferedReader(typing(chunks));
      new Prompt(
              session,
              Format.CSV.printer(new PrintWriter(out)),
              in,
              new PrintWriter(err),
              interactive)
          .run("shop");
    }
  }

  @Test
  void theSessionEndsWhileThePromptIdlesUnlessATransactionIsOpen() throws Exception {
    run(
        true,
        "BEGIN; CREATE TEMP TABLE scratch AS\n",
        "SELECT 'a;' AS s;\n",
        "FROM scratch; COMMIT;\n",
        "FROM scratch;\n",
        "SELECT 2 AS n;\n");

    assertThat(out).hasToString("s\na;\nn\n2\n");
    assertThat(err.toString()).contains("shop| ", "shop*> ", "scratch does not exist");
  }

  @Test
  void aPipedScriptKeepsItsSessionAndStopsAtTheFirstFailure() {
    assertThatThrownBy(
            () ->
                run(false, "CREATE TEMP TABLE t AS SELECT 1 AS n;\nFROM t;\nFROM absent;\nFROM t;"))
        .hasMessageContaining("absent");
    assertThat(out).hasToString("n\n1\n");
    assertThat(err).hasToString("");
  }
}
