package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A script in a process of its own, with all that it prints in a file. */
record Program(Process process, Path output) implements AutoCloseable {
  /** The checkout's scripts. Tests run in the module's folder. */
  static final Path SCRIPTS = Path.of("../scripts").toAbsolutePath().normalize();

  static Program start(Path folder, Map<String, String> environment, Path script, String... args)
      throws IOException {
    Path output = Files.createTempFile(folder, script.getFileName().toString(), ".out");
    ProcessBuilder builder = new ProcessBuilder(script.toString());
    builder.command().addAll(List.of(args));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().putAll(environment);
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(output.toFile());
    return new Program(builder.start(), output);
  }

  String printed() throws IOException {
    return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
  }

  /** Waits for it to succeed, and returns what it printed. */
  String finish() throws IOException, InterruptedException {
    try (Program self = this) {
      boolean ended = process.waitFor(RunningMirror.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(ended && process.exitValue() == 0).as(printed()).isTrue();
      return self.printed();
    }
  }

  /** Kills it, and whatever it has started. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
