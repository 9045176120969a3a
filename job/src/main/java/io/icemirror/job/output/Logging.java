package io.icemirror.job.output;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.ConsoleHandler;
import java.util.logging.FileHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** Keeps libraries' log records off the console. They all arrive at {@code java.util.logging}. */
public final class Logging {
  static final int FILE_BYTES = 20_000_000;

  /** A logger forgets its level unless something refers to it. */
  private static final List<Logger> QUIETED = new ArrayList<>();

  private Logging() {}

  /** Returns whether the user has asked for log records and stack traces on standard error. */
  public static boolean debugging() {
    return !System.getenv().getOrDefault("ICEMIRROR_DEBUG", "").isEmpty();
  }

  public static void silence() {
    System.setProperty(
        "java.util.logging.SimpleFormatter.format", "%1$tF %1$tT.%1$tL %4$s %3$s: %5$s%6$s%n");
    LogManager.getLogManager().reset();
    Logger.getLogger("").setLevel(Level.OFF);
    if (debugging()) {
      add(new ConsoleHandler());
    }
  }

  public static void toFile(Path file) throws IOException {
    add(handlerFor(file));
  }

  /** The JDK numbers even the current file, so the name that the user knows is a link to it. */
  static Handler handlerFor(Path file) throws IOException {
    Path current = Path.of(file.getFileName() + ".0");
    if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      Files.move(file, file.resolveSibling(current), StandardCopyOption.REPLACE_EXISTING);
    }
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      Files.createSymbolicLink(file, current);
    }
    // Anything else, such as /dev/stderr, cannot be rotated.
    Handler handler =
        Files.isSymbolicLink(file) && Files.readSymbolicLink(file).equals(current)
            ? new FileHandler(file.toString().replace("%", "%%") + ".%g", FILE_BYTES, 2, true)
            : unrotated(file);
    // The JDK locks this file for the life of the process, and would give a standby job another log
    // than the one that the link names.
    Files.deleteIfExists(file.resolveSibling(current + ".lck"));
    handler.setEncoding(StandardCharsets.UTF_8.name());
    return handler;
  }

  private static Handler unrotated(Path file) throws IOException {
    return new StreamHandler(new FileOutputStream(file.toFile(), true), new SimpleFormatter()) {
      @Override
      public synchronized void publish(LogRecord record) {
        super.publish(record);
        flush();
      }
    };
  }

  private static void add(Handler handler) {
    handler.setFormatter(new SimpleFormatter());
    Logger.getLogger("").setLevel(Level.INFO);
    Logger.getLogger("").addHandler(handler);
    // These write a few lines for every batch.
    limit("org.apache.iceberg", Level.WARNING);
    limit("org.apache.hadoop", Level.WARNING);
    limit("org.apache.flink.runtime.checkpoint", Level.WARNING);
    limit("org.apache.flink.runtime.source.coordinator", Level.WARNING);
    limit("net.snowflake", Level.WARNING);
  }

  private static void limit(String name, Level level) {
    Logger logger = Logger.getLogger(name);
    logger.setLevel(level);
    QUIETED.add(logger);
  }
}
