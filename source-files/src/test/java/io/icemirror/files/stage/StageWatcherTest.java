package io.icemirror.files.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.runtime.Clock;
import io.icemirror.files.model.StagedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StageWatcherTest {
  @Test
  void filesBeyondItsMemoryAreOfferedAtEveryListing(@TempDir Path folder) throws IOException {
    for (int i = 0; i < 5; i++) {
      Files.writeString(folder.resolve(i + ".csv"), "1");
    }
    StageWatcher watcher =
        new StageWatcher(
            new LocalFiles(folder, Clock.SYSTEM), new FileSelection("", null), Clock.SYSTEM, 3);
    List<StagedFile> found = new ArrayList<>();
    watcher.list(found::add);
    assertThat(found).hasSize(5);
    found.clear();
    // A change of the folder has it read again, however soon.
    Files.writeString(folder.resolve(".hidden"), "");
    watcher.list(found::add);
    assertThat(found).hasSize(2);
  }

  @Test
  void aFileThatWasAwayDuringItsLoadIsOfferedAgain(@TempDir Path folder) throws IOException {
    Path stage = Files.createDirectory(folder.resolve("stage"));
    Path file = Files.writeString(stage.resolve("a.csv"), "1");
    StageWatcher watcher =
        new StageWatcher(
            new LocalFiles(stage, Clock.SYSTEM), new FileSelection("", null), Clock.SYSTEM, 3);
    List<StagedFile> found = new ArrayList<>();
    watcher.list(found::add);

    Path away = Files.move(file, folder.resolve("a.csv"));
    watcher.forget("a.csv");
    Files.move(away, file);
    watcher.list(found::add);
    assertThat(found).extracting(StagedFile::path).containsExactly("a.csv", "a.csv");
  }
}
