package io.icemirror.snowflake.transport;

import io.icemirror.core.log.Damage;
import io.icemirror.core.log.DamagedFileException;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MirrorException;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.targetsql.jdbc.Jdbc;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends log files to the stage, many with each PUT. PUT reads only local files, so they pass
 * through a temporary folder of bounded size.
 */
public final class Uploads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Uploads.class);
  private static final long BATCH_BYTES = 256L << 20;

  private final SnowflakeConnection connection;
  private final Lake lake;
  private final String stage;
  private final List<Path> waiting = new ArrayList<>();
  private long waitingBytes;
  private @Nullable Path folder;

  public Uploads(SnowflakeConnection connection, Lake lake, String stage) {
    this.connection = connection;
    this.lake = lake;
    this.stage = stage;
  }

  public static String stagedName(LogFile file) {
    return file.id() + ".parquet";
  }

  public void add(LogFile file) {
    String location = lake.locate(file.path());
    try (InputStream in = lake.io().newInputFile(location).newStream()) {
      if (folder == null) {
        connection.execute("CREATE TEMPORARY STAGE IF NOT EXISTS " + stage);
        folder = Files.createTempDirectory("icemirror-upload-");
      }
      Path copy = folder.resolve(stagedName(file));
      waiting.add(copy);
      waitingBytes += Files.copy(in, copy);
      Damage.require(copy, file);
    } catch (NotFoundException e) {
      throw new DamagedFileException(file, "is gone");
    } catch (IOException | UncheckedIOException e) {
      throw new MirrorException(
          MirrorException.Kind.PASSING,
          "Cannot copy %s to the temporary folder for its upload: %s".formatted(location, e),
          e);
    }
    if (waitingBytes >= BATCH_BYTES) {
      flush();
    }
  }

  public void flush() {
    if (waiting.isEmpty()) {
      return;
    }
    String sql =
        "PUT %s @%s AUTO_COMPRESS = FALSE OVERWRITE = TRUE PARALLEL = 8"
            .formatted(Quoting.text("file://" + folder + "/*.parquet"), stage);
    for (Jdbc.Row row : connection.query(sql)) {
      if (!row.text("status").equals("UPLOADED")) {
        throw new MirrorException(
            MirrorException.Kind.PASSING,
            "Cannot upload %s to Snowflake: %s".formatted(row.text("source"), row.text("message")));
      }
    }
    discardWaiting();
  }

  private void discardWaiting() {
    waiting.forEach(Uploads::delete);
    waiting.clear();
    waitingBytes = 0;
  }

  private static void delete(Path path) {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      LOG.warn("Could not delete {}, which only takes up room", path, e);
    }
  }

  @Override
  public void close() {
    discardWaiting();
    if (folder != null) {
      delete(folder);
    }
  }
}
