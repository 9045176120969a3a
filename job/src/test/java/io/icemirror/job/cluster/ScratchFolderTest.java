package io.icemirror.job.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.runtime.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchFolderTest {
  @Test
  void aDeadOwnersFolderIsSweptAndOthersAreSpared(@TempDir Path folder) throws IOException {
    Path parent = folder.toRealPath();
    Path dead = Files.createDirectory(parent.resolve("icemirror-run-0-1"));
    Files.createFile(dead.resolve("owner.lock"));
    Path unrelated = Files.createDirectory(parent.resolve("notes"));

    try (ScratchFolder first = newFolder(parent);
        ScratchFolder second = newFolder(parent)) {
      assertThat(parent.toFile().listFiles())
          .extracting(file -> file.toPath())
          .containsExactlyInAnyOrder(first.path(), second.path(), unrelated);
    }
    assertThat(parent.toFile().list()).containsExactly("notes");
  }

  private static ScratchFolder newFolder(Path parent) throws IOException {
    return new ScratchFolder(Files.createTempDirectory(parent, ScratchFolder.PREFIX), Clock.SYSTEM);
  }
}
