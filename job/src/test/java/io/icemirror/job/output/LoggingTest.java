package io.icemirror.job.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoggingTest {
  @TempDir Path folder;

  @Test
  void theNewestRecordsKeepTheFilesNameThroughRestartsAndRotation() throws IOException {
    Path file = Files.writeString(folder.resolve("100%t.log"), "earlier\n");
    log(file, "first");
    log(file, "second");
    assertThat(file).content().containsSubsequence("earlier", "first", "second");

    log(file, "x".repeat(Logging.FILE_BYTES), "third");
    assertThat(file).content().contains("third").doesNotContain("second");
    assertThat(folder.toFile().list()).containsOnly("100%t.log", "100%t.log.0", "100%t.log.1");
  }

  @Test
  void aLinkOfTheUsersIsWrittenThroughAndLeftAlone() throws IOException {
    Path elsewhere = Files.createFile(folder.resolve("elsewhere"));
    log(Files.createSymbolicLink(folder.resolve("shop.log"), elsewhere), "first");
    assertThat(elsewhere).content().contains("first");
    assertThat(folder.toFile().list()).containsOnly("elsewhere", "shop.log");
  }

  private static void log(Path file, String... messages) throws IOException {
    Handler handler = Logging.handlerFor(file);
    handler.setFormatter(new SimpleFormatter());
    for (String message : messages) {
      handler.publish(new LogRecord(Level.INFO, message));
    }
    handler.close();
  }
}
