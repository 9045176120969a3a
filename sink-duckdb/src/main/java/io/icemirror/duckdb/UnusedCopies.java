package io.icemirror.duckdb;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.duckdb.engine.DuckDbEngine;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Deletes the copies of a remote log's files once neither a view nor a query can name them. */
final class UnusedCopies {
  /** A download that has written nothing for so long belongs to a process that has died. */
  private static final Duration ABANDONED = Duration.ofHours(1);

  private final DuckDbEngine engine;
  private final Clock clock;

  /** For each copy that the views have given up, whether the queries of that time have ended. */
  private Map<Path, BooleanSupplier> unnamed = new HashMap<>();

  UnusedCopies(DuckDbEngine engine, Clock clock) {
    this.engine = engine;
    this.clock = clock;
  }

  /** Takes the state from which the views have just been written. */
  void delete(LogState log, ParquetFiles files) {
    if (!files.areCopied() || !Files.isDirectory(files.folder())) {
      return;
    }
    Set<Path> named = new HashSet<>();
    log.tables().values().forEach(table -> table.files().forEach(f -> named.add(files.copy(f))));
    Map<Path, BooleanSupplier> left = new HashMap<>();
    try (DirectoryStream<Path> present =
        Files.newDirectoryStream(files.folder(), "*.{parquet,part}")) {
      for (Path path : present) {
        if (named.contains(path) || isDownloading(path)) {
          continue;
        }
        BooleanSupplier unread = unnamed.getOrDefault(path, engine.afterPresentUsers());
        if (unread.getAsBoolean()) {
          Files.deleteIfExists(path);
        } else {
          left.put(path, unread);
        }
      }
    } catch (IOException e) {
      throw new MirrorException(
          MirrorException.Kind.PASSING,
          "Cannot delete old copies in " + files.folder() + ": " + e,
          e);
    }
    unnamed = left;
  }

  private boolean isDownloading(Path path) {
    return path.toString().endsWith(".part")
        && clock.millis() - path.toFile().lastModified() < ABANDONED.toMillis();
  }
}
