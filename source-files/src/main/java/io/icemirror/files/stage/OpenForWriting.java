package io.icemirror.files.stage;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds files that are open for writing, as far as Linux shows them to this user. */
public final class OpenForWriting {
  private OpenForWriting() {}

  /** Returns those of the files that some process has open for writing. */
  public static Set<Path> among(Collection<Path> files) {
    Map<Path, Path> byRealPath = new HashMap<>();
    for (Path file : files) {
      try {
        byRealPath.put(file.toRealPath(), file);
      } catch (IOException e) {
        // Nobody writes a file that is gone.
      }
    }
    Set<Path> open = new HashSet<>();
    for (Path process : files.isEmpty() ? List.<Path>of() : entries(Path.of("/proc"), "[0-9]*")) {
      for (Path link : entries(process.resolve("fd"), "*")) {
        try {
          Path file = byRealPath.get(Files.readSymbolicLink(link));
          // The link's own permissions show the mode in which the file was opened.
          if (file != null
              && Files.getPosixFilePermissions(link, LinkOption.NOFOLLOW_LINKS)
                  .contains(PosixFilePermission.OWNER_WRITE)) {
            open.add(file);
          }
        } catch (IOException e) {
          // It has just been closed.
        }
      }
    }
    return open;
  }

  private static List<Path> entries(Path folder, String glob) {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
      stream.forEach(entries::add);
    } catch (IOException | DirectoryIteratorException e) {
      // Another user's process, or another operating system.
    }
    return entries;
  }
}
