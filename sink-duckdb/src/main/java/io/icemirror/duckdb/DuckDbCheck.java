package io.icemirror.duckdb;

import io.icemirror.core.model.Finding;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.duckdb.engine.DatabaseFile;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.duckdb.engine.DuckDbEngine;
import io.icemirror.duckdb.engine.Lease;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Says whether the database file would serve a mirror. */
record DuckDbCheck(Path file, String mirror, String described, Clock clock) {
  private static final String SUBJECT = "target";
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  List<Finding> run(Optional<LogState> log) {
    try {
      DatabaseFile.requireUsable(file);
    } catch (MirrorException e) {
      return List.of(Finding.problem(SUBJECT, MirrorException.describe(e)));
    }
    Path folder = Objects.requireNonNullElse(file.getParent(), file);
    while (!Files.exists(folder)) {
      folder = Objects.requireNonNull(folder.getParent());
    }
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      return List.of(
          Finding.problem(
              SUBJECT, folder + " is not a writable folder. Make it one, or change target.path."));
    }
    List<Finding> findings = new ArrayList<>();
    findings.add(
        Files.exists(file) ? inspect(log) : Finding.ok(SUBJECT, described + " will be created"));
    if (DuckDbDialect.folded(file.getFileName().toString())
        .startsWith(DuckDbConnection.SCHEMA + ".")) {
      findings.add(
          Finding.warning(
              SUBJECT,
              "The file is named like the schema icemirror, so other DuckDB clients can read its"
                  + " views only after ATTACH under another name. Choose another file name."));
    }
    return findings;
  }

  private Finding inspect(Optional<LogState> log) {
    if (!Files.isWritable(file)) {
      return Finding.problem(SUBJECT, described + " is not writable. Change its permissions.");
    }
    LogState ours = log.orElseGet(() -> LogState.empty("", mirror));
    try (Lease lease = new DuckDbEngine(file, true, clock).lease(Lease.Use.INTERNAL, PATIENCE)) {
      return Finding.ok(
          SUBJECT,
          described
              + new DuckDbOwnTables(lease.db())
                  .position(owner -> owner.require(ours, described))
                  .map(row -> " is at position " + row.position())
                  .orElse(" holds no mirror yet"));
    } catch (MirrorException e) {
      return e.kind() == MirrorException.Kind.PASSING
          ? Finding.warning(SUBJECT, MirrorException.describe(e))
          : Finding.problem(SUBJECT, MirrorException.describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Finding.warning(SUBJECT, "The check of " + described + " was interrupted");
    }
  }
}
