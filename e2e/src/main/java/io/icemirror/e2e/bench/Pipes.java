package io.icemirror.e2e.bench;

import io.icemirror.core.model.LogState;
import io.icemirror.files.store.Ledger;
import io.icemirror.testkit.postgres.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import org.duckdb.DuckDBDriver;

/** Measures pipes, from a file's arrival in the stage until the target has its rows. */
final class Pipes {
  private static final int FILES = 8;
  private static final int ARRIVALS = 9;
  private static final String COLUMNS = "(id int, branch int, balance int, note text)";
  private static final String SUMS =
      "SELECT count(*) || ' ' || sum(id) || ' ' || sum(length(note)) AS sums FROM ";

  private final Rig rig;
  private final Subject mirror;
  private long files;

  private Pipes(Rig rig, Subject mirror) {
    this.rig = rig;
    this.mirror = mirror;
  }

  static List<Figure> measure(Rig rig) throws Exception {
    Workload.createAccounts(rig, Workload.ACCOUNTS, 1);
    Subject.Settings settings = Subject.Settings.of(Workload.ACCOUNTS);
    try (Subject mirror = new Subject(rig, settings)) {
      mirror.startAndWait();
      Pipes pipes = new Pipes(rig, mirror);
      List<Figure> figures = new ArrayList<>(pipes.throughput("csv"));
      figures.addAll(pipes.throughput("json"));
      Path stage = pipes.create("small", "csv");
      figures.add(
          Figure.of(
                  "batch intervals for a small file",
                  pipes.arrival(stage, "a") / settings.batchSeconds())
              .goalAtMost(3));
      int many = rig.rows(100_000);
      for (int i = 0; i < many; i++) {
        Files.writeString(stage.resolve(i + ".csv"), "id,note\n" + i + ",x\n");
      }
      pipes.await(many);
      figures.add(Figure.of("files in the full stage", many));
      figures.add(
          Figure.of(
                  "batch intervals for a small file, in the full stage",
                  pipes.arrival(stage, "b") / settings.batchSeconds())
              .goalAtMost(5));
      return figures;
    }
  }

  private List<Figure> throughput(String type) throws Exception {
    int rows = rig.rows(12_000_000) / FILES;
    Path drafts = Files.createTempDirectory(rig.folder(), type);
    double own;
    String sums;
    try (Connection duckDb =
        new DuckDBDriver()
            .connect("jdbc:duckdb:" + drafts.resolve("own.duckdb"), new Properties())) {
      for (long file = 0; file < FILES; file++) {
        Sql.execute(
            duckDb,
            "COPY (SELECT i AS id, i %% 100 AS branch, i * 7 %% 100000 AS balance, sha256(i::text) AS note FROM range(%d, %d) r(i)) TO %s"
                .formatted(
                    file * rows,
                    (file + 1) * rows,
                    Sql.literal(drafts.resolve(file + "." + type).toString())));
      }
      Sql.execute(duckDb, "CREATE TABLE t " + COLUMNS);
      long start = System.nanoTime();
      Sql.execute(
          duckDb,
          "INSERT INTO t FROM read_%s(%s)".formatted(type, Sql.literal(drafts + "/*." + type)));
      own = Rig.secondsSince(start);
      sums = String.valueOf(Sql.rows(duckDb, SUMS + "t").get(0).get(0));
    }
    Path stage = create("big_" + type, type);
    long start = System.nanoTime();
    for (int file = 0; file < FILES; file++) {
      Files.move(drafts.resolve(file + "." + type), stage.resolve(file + "." + type));
    }
    await(FILES);
    double piped = Rig.secondsSince(start);
    if (!mirror.command("sql", "--format", "csv", SUMS + "big_" + type).contains(sums)) {
      throw new IllegalStateException("The pipe has loaded other rows than DuckDB's reader");
    }
    String name = type.toUpperCase(Locale.ROOT);
    return List.of(
        Figure.of(name + " rows a second, by pipe", FILES * rows / piped),
        Figure.of(name + " rows a second, by DuckDB's reader", FILES * rows / own),
        Figure.of(name + ", times as fast as DuckDB's reader", own / piped).goalAtLeast(0.4));
  }

  private Path create(String table, String type) throws Exception {
    Path stage = Files.createTempDirectory(rig.folder(), table);
    mirror.command(
        "sql",
        """
        CREATE TABLE %1$s %2$s; CREATE STAGE %1$s URL = '%3$s';
        CREATE PIPE %1$s AUTO_INGEST = TRUE AS COPY INTO %1$s FROM @%1$s
          FILE_FORMAT = (TYPE = %4$s) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"""
            .formatted(
                table,
                COLUMNS,
                stage.toUri(),
                type.equals("csv") ? "CSV PARSE_HEADER = TRUE" : type));
    return stage;
  }

  /**
   * Returns the median seconds for a small file. They arrive at all phases of the batch interval.
   */
  private double arrival(Path stage, String prefix) throws Exception {
    List<Double> seconds = new ArrayList<>();
    for (int i = 0; i < ARRIVALS; i++) {
      Thread.sleep(1000L * i / ARRIVALS);
      long start = System.nanoTime();
      Files.writeString(stage.resolve(prefix + i + ".csv"), "id,note\n1,x\n");
      await(1);
      seconds.add(Rig.secondsSince(start));
    }
    return Figure.quantile(seconds, 0.5);
  }

  /** Waits until the target has so many more files. */
  private void await(int more) throws Exception {
    files += more;
    mirror.awaitThat(
        "the pipe's files",
        () -> {
          LogState log = mirror.lake().metaLog().refresh();
          return Ledger.of(log).segments().stream().mapToLong(Ledger.Segment::records).sum()
                  >= files
              && mirror
                  .applyStatus()
                  .filter(status -> status.applied() >= log.applyAskedAt())
                  .isPresent();
        });
  }
}
