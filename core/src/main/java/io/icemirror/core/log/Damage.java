package io.icemirror.core.log;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.control.Request;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation.Lost;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.plan.Losses;
import io.icemirror.core.storage.LocalFileIO;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tests data files against the meta log. A file counts as damaged only on evidence: storage that
 * cannot be reached, or refuses access, is a failure that passes.
 */
public final class Damage {
  private static final Logger LOG = LoggerFactory.getLogger(Damage.class);
  private static final FileIO LOCAL = new LocalFileIO();
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int FILES_PER_REQUEST = 5000;

  /** Parquet fails alike on a damaged file and on a connection that broke. */
  private static final int UNPACK_ATTEMPTS = 3;

  private Damage() {}

  /** Reads a file of the log, and throws a {@link DamagedFileException} unless it is sound. */
  public static void require(Lake lake, LogFile file) {
    require(file, problem(lake, file));
  }

  /** Does the same for a local copy. */
  public static void require(Path copy, LogFile file) {
    require(file, problem(copy, file));
  }

  private static void require(LogFile file, Optional<String> problem) {
    if (problem.isPresent()) {
      throw new DamagedFileException(file, problem.get());
    }
  }

  /** Returns what is wrong with a local copy of a file, if anything. */
  public static Optional<String> problem(Path copy, LogFile file) {
    return problem(LOCAL, copy.toString(), file);
  }

  public static Optional<String> problem(Lake lake, LogFile file) {
    return problem(lake.io(), lake.locate(file.path()), file);
  }

  /**
   * Tests the files again, and asks the committer to give up those that fail.
   *
   * @return the ids of the requests; none if all the files are sound or have left the history
   */
  public static List<String> report(Lake lake, Collection<LogFile> suspects) {
    Map<LogFile, String> problems = new ConcurrentHashMap<>();
    lake.store()
        .parallel()
        .forEach(suspects, file -> problem(lake, file).ifPresent(why -> problems.put(file, why)));
    List<Lost> losses = problems.isEmpty() ? List.of() : losses(lake, problems);
    List<String> requests = new ArrayList<>();
    for (int from = 0; from < losses.size(); from += FILES_PER_REQUEST) {
      List<Lost> some = losses.subList(from, Math.min(losses.size(), from + FILES_PER_REQUEST));
      LOG.warn("Giving up {} of the log's files: {}", some.size(), Losses.describe(some.get(0)));
      requests.add(lake.requests().submit(new Request.GiveUp(some)));
    }
    return requests;
  }

  /** The state is read after the test, so a file that it has was not deleted as garbage. */
  private static List<Lost> losses(Lake lake, Map<LogFile, String> problems) {
    Optional<ApplyStatus> apply = lake.status().read(ApplyStatus.PART, ApplyStatus.class);
    long now = lake.clock().millis();
    List<Lost> losses = new ArrayList<>();
    for (TableLog log : lake.metaLog().refresh().tables().values()) {
      long shown = apply.map(status -> status.shownAt(log.id())).orElse(0L);
      for (TableLog.Event event : log.events()) {
        for (LogFile file : event.files()) {
          String problem = problems.get(file);
          if (problem != null) {
            losses.add(new Lost(log.id(), file, problem, now, event.position() <= shown));
          }
        }
      }
    }
    return losses;
  }

  private static Optional<String> problem(FileIO io, String location, LogFile file) {
    CRC32C checksum = new CRC32C();
    long length = 0;
    try (InputStream in = io.newInputFile(location).newStream()) {
      byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, file.bytes() + 1)];
      for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
        checksum.update(buffer, 0, read);
        length += read;
      }
    } catch (IOException | RuntimeException e) {
      return Optional.of(explain(io, location, e));
    }
    if (length != file.bytes()) {
      return Optional.of("has %d bytes, not %d".formatted(length, file.bytes()));
    }
    if (file.crc32c() == null) {
      for (int attempt = 0; attempt < UNPACK_ATTEMPTS; attempt++) {
        if (unpacks(io, location, file)) {
          return Optional.empty();
        }
      }
      return Optional.of("is not the Parquet file that was written");
    }
    return file.crc32c() == checksum.getValue()
        ? Optional.empty()
        : Optional.of("does not match its checksum");
  }

  private static String explain(FileIO io, String location, Exception failure) {
    boolean local = io instanceof LocalFileIO;
    // Iceberg says "not found" of any local file that it cannot open, for whatever reason.
    if (local
        ? Files.notExists(Path.of(location)) || Files.isDirectory(Path.of(location))
        : failure instanceof NotFoundException) {
      return "is gone";
    }
    String cause = MirrorException.describe(failure);
    if (local && cause.contains("Input/output error")) {
      return "cannot be read from the disk";
    }
    throw new MirrorException(
        MirrorException.Kind.PASSING,
        "Cannot read %s: %s. Check that it can be reached, and may be read by this user."
            .formatted(location, cause),
        failure);
  }

  /** A file of format 1 has no checksum, so only damage to its structure can be seen. */
  private static boolean unpacks(FileIO io, String location, LogFile file) {
    try (ParquetFileReader reader = ParquetInput.open(io, location, file.bytes())) {
      for (int i = 0; i < reader.getRowGroups().size(); i++) {
        try (PageReadStore group = reader.readNextRowGroup()) {
          for (ColumnDescriptor column : reader.getFileMetaData().getSchema().getColumns()) {
            PageReader pages = group.getPageReader(column);
            pages.readDictionaryPage();
            for (long left = pages.getTotalValueCount(); left > 0; ) {
              left -= Objects.requireNonNull(pages.readPage()).getValueCount();
            }
          }
        }
      }
      return reader.getRecordCount() == file.rows();
    } catch (IOException | RuntimeException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw new MirrorException(MirrorException.Kind.PASSING, "The job is stopping.", e);
      }
      LOG.debug("Cannot unpack {}", location, e);
      return false;
    }
  }
}
