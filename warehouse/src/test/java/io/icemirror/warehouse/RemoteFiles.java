package io.icemirror.warehouse;

import java.io.File;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Files;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Storage that DuckDB cannot reach. */
public final class RemoteFiles extends InMemoryFileIO implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;
  private static final Set<String> NAMED = ConcurrentHashMap.newKeySet();

  /** Object stores look for a file only when it is read. */
  @Override
  public InputFile newInputFile(String location) {
    return fileExists(location)
        ? super.newInputFile(location)
        : Files.localInput(new File(UUID.randomUUID().toString()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    NAMED.add(location);
    return super.newOutputFile(location);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return NAMED.stream()
        .filter(name -> name.startsWith(prefix) && fileExists(name))
        .map(name -> new FileInfo(name, newInputFile(name).getLength(), 0))
        .toList();
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }
}
