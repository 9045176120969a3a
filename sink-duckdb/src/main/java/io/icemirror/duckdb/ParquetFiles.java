package io.icemirror.duckdb;

import io.icemirror.core.log.Damage;
import io.icemirror.core.log.DamagedFileException;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.plan.Slice;
import io.icemirror.targetsql.rows.LogReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Lets DuckDB read the log's files. Those of a remote log are copied to a folder beside the
 * database, since reading them in place needs an extension that a client may not have.
 */
public final class ParquetFiles implements LogReader {
  private static final DuckDbDialect SQL = DuckDbDialect.INSTANCE;

  private final Lake lake;
  private final Path copies;
  private final boolean remote;

  public ParquetFiles(Lake lake, Path database) {
    this.lake = lake;
    this.copies = Path.of(database + ".files");
    this.remote = lake.locate("data").contains("://");
  }

  @Override
  public String select(int table, List<Column> fields, List<LogFile> files) {
    StringJoiner items = new StringJoiner(", ");
    for (MetaColumn meta : MetaColumn.values()) {
      items.add(SQL.name(meta.columnName()));
    }
    for (Column field : fields) {
      String name = SQL.name(field.physicalName());
      items.add(SQL.fromLog(name, field.type()) + " AS " + name);
    }
    String paths =
        files.stream()
            .map(file -> SQL.text(local(file).replaceAll("[*?\\[]", "[$0]")))
            .collect(Collectors.joining(", "));
    // A folder named like key=value would otherwise add or replace a column.
    return "SELECT " + items + " FROM read_parquet([" + paths + "], hive_partitioning = false)";
  }

  /** Returns the files among these that must be {@link #fetch}ed before they can be read. */
  public List<LogFile> absent(Stream<Slice> slices) {
    return remote
        ? slices.map(Slice::file).distinct().filter(file -> !Files.exists(copy(file))).toList()
        : List.of();
  }

  /** Returns the same, and also the files whose copies are damaged, which takes reading them. */
  List<LogFile> unusable(Stream<LogFile> files) {
    return remote
        ? files.distinct().filter(file -> Damage.problem(copy(file), file).isPresent()).toList()
        : List.of();
  }

  /** Makes sure that the files can be read and are sound, and tells the job of one that is not. */
  public void require(List<LogFile> files) {
    try {
      if (remote) {
        fetch(unusable(files.stream()));
      } else {
        files.forEach(file -> Damage.require(lake, file));
      }
    } catch (DamagedFileException e) {
      Damage.report(lake, List.of(e.file()));
      throw e;
    }
  }

  /** Copies the files, and throws a {@link DamagedFileException} for one that is not sound. */
  public void fetch(List<LogFile> files) {
    for (LogFile file : files) {
      try (InputStream in = lake.io().newInputFile(lake.locate(file.path())).newStream()) {
        Path partial = Files.createTempFile(Files.createDirectories(copies), "copy", ".part");
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
          in.transferTo(out);
          out.getFD().sync();
          Damage.require(partial, file);
          if (!partial.toFile().setReadable(true, false)) {
            throw new IOException("cannot make " + partial + " readable");
          }
          Files.move(partial, copy(file), StandardCopyOption.ATOMIC_MOVE);
        } finally {
          Files.deleteIfExists(partial);
        }
      } catch (DamagedFileException e) {
        throw e;
      } catch (NotFoundException e) {
        throw new DamagedFileException(file, "is gone");
      } catch (IOException | RuntimeException e) {
        throw new MirrorException(
            MirrorException.Kind.PASSING,
            "Cannot copy %s to %s: %s".formatted(file.path(), copies, MirrorException.describe(e)),
            e);
      }
    }
  }

  boolean areCopied() {
    return remote;
  }

  Path folder() {
    return copies;
  }

  private String local(LogFile file) {
    return remote ? copy(file).toString() : lake.locate(file.path());
  }

  Path copy(LogFile file) {
    return copies.resolve(file.id() + ".parquet");
  }
}
