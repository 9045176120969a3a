package io.icemirror.core.storage;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Files on a local or mounted disk, named by plain paths. Unlike Iceberg's own local streams, a
 * file and its name survive a power cut once its stream is closed.
 */
public final class LocalFileIO implements DelegateFileIO {
  private static final long serialVersionUID = 1L;

  private HashMap<String, String> properties = new HashMap<>();

  private final String root;
  private final String[] formerRoots;

  public LocalFileIO() {
    this("", List.of());
  }

  /** Serves a log that has been moved. Its Iceberg metadata still names the former places. */
  public LocalFileIO(String root, List<String> formerRoots) {
    this.root = root;
    this.formerRoots = formerRoots.toArray(String[]::new);
  }

  private Path present(String location) {
    for (String former : formerRoots) {
      for (String folder : Layout.ICEBERG_FOLDERS) {
        if (location.startsWith(former + "/" + folder + "/")) {
          return Path.of(root + location.substring(former.length()));
        }
      }
    }
    return path(location);
  }

  static Path path(String location) {
    return Path.of(location.replaceFirst("^file:(//)?", ""));
  }

  @Override
  public void initialize(Map<String, String> newProperties) {
    properties = new HashMap<>(newProperties);
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, org.apache.iceberg.Files.localInput(present(location).toFile()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new DurableFile(present(location));
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(present(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Without this, each commit would hand its one old file to a pool, and sleep for 10 ms. */
  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  /** Lists the files in a folder and below it. Files may come and go meanwhile. */
  @Override
  public Iterable<FileInfo> listPrefix(String folder) {
    List<FileInfo> found = new ArrayList<>();
    collect(path(folder).toFile(), found);
    return found;
  }

  private static void collect(File folder, List<FileInfo> found) {
    for (File file : children(folder)) {
      long modified = file.lastModified();
      if (file.isDirectory()) {
        collect(file, found);
      } else if (modified != 0) {
        found.add(new FileInfo(file.getPath(), file.length(), modified));
      }
    }
  }

  @Override
  public void deletePrefix(String folder) {
    for (File file : children(path(folder).toFile())) {
      deletePrefix(file.getPath());
    }
    deleteFile(folder);
  }

  private static File[] children(File folder) {
    boolean existed = folder.isDirectory();
    File[] children = folder.listFiles();
    if (children == null && existed && folder.isDirectory()) {
      throw new UncheckedIOException(new IOException("Cannot list " + folder));
    }
    return Objects.requireNonNullElse(children, new File[0]);
  }

  /** Keeps the location as it was asked for, since catalogs compare it with their own record. */
  private record Input(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }
}
