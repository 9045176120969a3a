package io.icemirror.job.cluster;

import io.icemirror.core.runtime.Clock;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.util.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A temporary folder that does not outlive its process for long, even after {@code kill -9}: its
 * owner holds a lock in it, and each new one deletes those whose lock is free.
 */
final class ScratchFolder implements AutoCloseable {
  /** How the name of every such folder begins. */
  static final String PREFIX = "icemirror-run-";

  private static final Logger LOG = LoggerFactory.getLogger(ScratchFolder.class);
  private static final String LOCK = "owner.lock";

  /** A sweep must not open these: closing any channel to a file releases this process's lock. */
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  /** Takes over a new folder, and deletes the abandoned ones beside it. */
  ScratchFolder(Path folder, Clock clock) throws IOException {
    path = folder.toRealPath();
    OWN.add(path);
    sweep(Objects.requireNonNull(path.getParent()), clock);
    // The file gets its name only once it is locked, so no sweep finds it free.
    Path draft = path.resolve(LOCK + ".new");
    lock = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    lock.lock();
    Files.move(draft, path.resolve(LOCK));
  }

  Path path() {
    return path;
  }

  private static void sweep(Path parent, Clock clock) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
      for (Path folder : folders) {
        try {
          if (!OWN.contains(folder) && isAbandoned(folder, clock)) {
            FileUtils.deleteDirectory(folder.toFile());
          }
        } catch (IOException e) {
          LOG.debug("Leaving {}, which is another user's or is being made or deleted", folder, e);
        }
      }
    }
  }

  private static boolean isAbandoned(Path folder, Clock clock) throws IOException {
    try (FileChannel channel = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE);
        FileLock free = channel.tryLock()) {
      return free != null;
    } catch (NoSuchFileException e) {
      // Its owner was killed while making or deleting it, unless that is going on right now.
      Instant changed = Files.getLastModifiedTime(folder).toInstant();
      return changed.plus(Duration.ofHours(1)).isBefore(clock.instant());
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      FileUtils.deleteDirectoryQuietly(path.toFile());
      OWN.remove(path);
    }
  }
}
