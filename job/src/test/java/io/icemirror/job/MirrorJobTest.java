package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MirrorJobTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"FILE", "-c FILE", "--config FILE", "--config=FILE"})
  void eachWayToNameTheFileReadsIt(String arguments) throws IOException {
    Path file = Files.writeString(folder.resolve("a=b c.yaml"), "name: Not a name");
    String[] words = arguments.split(" ");
    words[words.length - 1] = words[words.length - 1].replace("FILE", file.toString());
    assertThatThrownBy(() -> MirrorJob.main(words)).hasMessageContaining("'Not a name' cannot be");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--config", "--file mirror.yaml", "one.yaml two.yaml"})
  void otherArgumentsGetTheUsage(String arguments) {
    assertThatThrownBy(() -> MirrorJob.main(arguments.split(" ")))
        .hasMessageContaining("flink run icemirror.jar mirror.yaml");
  }
}
