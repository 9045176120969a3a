package io.icemirror.files.stage;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.files.model.StagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A folder. Links that lead out of it are not followed. */
final class LocalFiles implements StageFiles {
  /** A folder's time is coarse, so a change within this long of a listing may not move it. */
  private static final long COARSE_MILLIS = 2_000;

  private final Path root;
  private final Clock clock;
  private final Map<Path, Long> folderTimes = new HashMap<>();

  LocalFiles(Path root, Clock clock) {
    this.clock = clock;
    this.root = root;
  }

  @Override
  public void walk(String prefix, Consumer<StagedFile> consumer) {
    folderTimes.clear();
    walkNew(prefix, path -> false, consumer);
  }

  @Override
  public void walkNew(String prefix, Predicate<String> known, Consumer<StagedFile> consumer) {
    if (folderTimes.isEmpty()
        || folderTimes.entrySet().stream()
            .anyMatch(folder -> folder.getKey().toFile().lastModified() != folder.getValue())) {
      folderTimes.clear();
      try {
        descend(root, "", prefix, known, consumer);
      } catch (IOException e) {
        folderTimes.clear();
        throw new MirrorException(
            MirrorException.Kind.NEEDS_ACTION,
            "Cannot list the folder %s (%s). Check that it exists where the job runs, and that this user may read it."
                .formatted(root, e.getClass().getSimpleName()),
            e);
      }
    }
  }

  private void descend(
      Path folder,
      String base,
      String prefix,
      Predicate<String> known,
      Consumer<StagedFile> consumer)
      throws IOException {
    long modified = folder.toFile().lastModified();
    folderTimes.put(folder, clock.millis() - modified > COARSE_MILLIS ? modified : -1);
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        String path = base + entry.getFileName();
        if (known.test(path) || !(path.startsWith(prefix) || prefix.startsWith(path + "/"))) {
          continue;
        }
        try {
          BasicFileAttributes found =
              Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
          if (found.isDirectory()) {
            descend(entry, path + "/", prefix, known, consumer);
          } else if (found.isSymbolicLink()) {
            stat(path).ifPresent(consumer);
          } else if (found.isRegularFile()) {
            consumer.accept(
                new StagedFile(path, found.size(), found.lastModifiedTime().toMillis()));
          }
        } catch (NoSuchFileException | AccessDeniedException e) {
          // A file that has just gone, or a folder such as lost+found, must not hide the others.
        }
      }
    }
  }

  @Override
  public Optional<StagedFile> stat(String path) {
    try {
      Path real = root.resolve(path).toRealPath();
      BasicFileAttributes found = Files.readAttributes(real, BasicFileAttributes.class);
      return found.isRegularFile() && real.startsWith(root.toRealPath())
          ? Optional.of(new StagedFile(path, found.size(), found.lastModifiedTime().toMillis()))
          : Optional.empty();
    } catch (IOException | InvalidPathException e) {
      if (!Files.isDirectory(root)) {
        throw new MirrorException(
            MirrorException.Kind.NEEDS_ACTION,
            "The folder %s does not exist where the job runs.".formatted(root),
            e);
      }
      return Optional.empty();
    }
  }

  @Override
  public InputStream open(String path) throws IOException {
    return Files.newInputStream(root.resolve(path));
  }

  @Override
  public Optional<Path> local(String path) {
    try {
      return Optional.of(root.resolve(path));
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {}
}
