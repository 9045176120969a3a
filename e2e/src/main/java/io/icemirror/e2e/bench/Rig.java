package io.icemirror.e2e.bench;

import io.icemirror.testkit.postgres.Sql;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A database and a folder for one run of a scenario. */
final class Rig implements AutoCloseable {
  static final Path HOME = Path.of(System.getProperty("icemirror.home", "."));

  private final double scale;
  private final TestDatabase database;
  private final Connection connection;
  private final ProcessHandle postmaster;
  private final Path folder;

  Rig(TestPostgres server, double scale) throws IOException, SQLException {
    this.scale = scale;
    // Not the temporary folder: that may be in memory, where forcing a file to disk is free.
    this.folder = Files.createTempDirectory(HOME.resolve("e2e/target"), "rig").toRealPath();
    this.database = server.createDatabase();
    this.connection = database.connect();
    this.postmaster =
        ProcessHandle.of(number("SELECT pg_backend_pid()"))
            .flatMap(ProcessHandle::parent)
            .orElseThrow();
    execute("CREATE SCHEMA app", "SET synchronous_commit = off");
  }

  static TestPostgres launchPostgres() {
    TestPostgres server =
        TestPostgres.launch(
            Map.of(
                "shared_buffers", "1GB",
                "max_wal_size", "16GB",
                "maintenance_work_mem", "512MB",
                "checkpoint_timeout", "1h",
                "max_locks_per_transaction", "256",
                // It would take a core at a time of its own choosing.
                "autovacuum", "off"));
    if (!Stream.of("psql", "pg_recvlogical", "pgbench").allMatch(t -> server.tool(t).isPresent())) {
      server.close();
      throw new IllegalStateException(
          "The benchmark needs an installed Postgres with psql, pg_recvlogical and pgbench. Install"
              + " one, or name its bin folder with BENCH_OPTS=-Dicemirror.postgres=FOLDER.");
    }
    return server;
  }

  /**
   * Returns a number of rows at this run's scale: a multiple of 500, so that mixes come out even.
   */
  int rows(int atFullScale) {
    return 500 * scaled(atFullScale / 500, 1);
  }

  int scaled(int atFullScale, int least) {
    return (int) Math.max(least, Math.round(atFullScale * scale));
  }

  Path folder() {
    return folder;
  }

  TestDatabase database() {
    return database;
  }

  void execute(String... statements) throws SQLException {
    for (String statement : statements) {
      Sql.execute(connection, statement);
    }
  }

  /**
   * Puts everything written so far on disk. With {@code fsync} off, a checkpoint only hands pages
   * to the kernel, which would write them in the middle of whatever is timed next.
   */
  void flush() throws IOException, InterruptedException, SQLException {
    execute("CHECKPOINT");
    try (Child sync = new Child(folder, List.of("sync"), Map.of(), false)) {
      sync.await();
    }
  }

  String value(String query) throws SQLException {
    return Objects.requireNonNull(Sql.rows(connection, query).get(0).get(0), query);
  }

  long number(String query) throws SQLException {
    return Long.parseLong(value(query));
  }

  double postgresCpuSeconds() {
    return Machine.cpuSeconds(postmaster);
  }

  /** Starts one of Postgres's client programs on the database, with schema app as its own. */
  Child tool(String name, boolean keepOutput, String... arguments) throws IOException {
    TestPostgres server = database.server();
    List<String> command = new ArrayList<>(List.of(server.tool(name).orElseThrow().toString()));
    command.addAll(List.of(arguments));
    return new Child(
        folder,
        command,
        Map.of(
            "PGHOST", server.host(),
            "PGPORT", Integer.toString(server.port()),
            "PGUSER", TestPostgres.USER,
            "PGPASSWORD", server.password(),
            "PGDATABASE", database.name(),
            "PGOPTIONS", "-c search_path=app"),
        keepOutput);
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  @Override
  public void close() throws IOException, SQLException {
    connection.close();
    database.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
