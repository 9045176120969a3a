package io.icemirror.duckdb;

import com.sun.management.OperatingSystemMXBean;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.plan.ApplyPlan;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.plan.TableStep;
import io.icemirror.core.runtime.Clock;
import io.icemirror.duckdb.engine.DuckDbConnection;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Keeps an apply's memory near {@code target.memory-limit}, and makes room for what DuckDB cannot
 * spill: two blocks for each column that gains rows, and one vector of rows, however wide they are.
 * Thread-safe.
 */
public final class ApplyMemory {
  private static final int FEW_COLUMNS = 100;
  private static final int VECTOR_ROWS = 2048;

  /** Rows count as wide if one vector of them is larger than this. */
  private static final long WIDE_VECTOR_BYTES = 64 << 20;

  /** What DuckDB needs beside a vector of wide rows, which it copies from block to block. */
  private static final long SPARE_BYTES = 192 << 20;

  /** The Parquet reader holds a page packed and unpacked, each rounded up to a power of two. */
  private static final int COPIES_IN_READER = 4;

  /** The next applies are likely to write beside the same rows, and so to read them again. */
  private static final Duration RAISED_FOR = Duration.ofMinutes(30);

  /**
   * For its WAL, DuckDB copies a whole vector into memory that its limit does not count. A commit
   * that checkpoints writes no WAL.
   */
  private static final Map<String, String> WITHOUT_WAL =
      Map.of("checkpoint_threshold", "'0B'", "auto_checkpoint_skip_wal_threshold", "0");

  /** Each of these keeps DuckDB from holding a second vector, or memory that it has freed. */
  private static final Map<String, String> ONE_VECTOR =
      Map.of(
          "threads", "1",
          "enable_caching_operators", "false",
          "preserve_insertion_order", "false",
          "disabled_optimizers", "'build_side_probe_side'",
          "allocator_bulk_deallocation_flush_threshold", "'32MiB'");

  private final long configured;
  private final long ceiling;
  private final Clock clock;
  private long raised;
  private Instant raisedUntil = Instant.MIN;
  private boolean outgrown;
  private List<String> changedSettings = List.of();

  /** {@code configured} is 0 for DuckDB's own limit, which stays as it is. */
  ApplyMemory(long configured, Clock clock) {
    this.configured = configured;
    this.clock = clock;
    long machine =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    // Beyond this the system might end the process, and capture with it.
    long spare = (machine - Runtime.getRuntime().maxMemory()) / 3 * 2;
    this.ceiling = configured == 0 ? 0 : Math.max(configured, spare);
  }

  /** Returns the limit with which to open the database. */
  public synchronized long limit() {
    if (clock.instant().isAfter(raisedUntil)) {
      raised = 0;
      outgrown = false;
    }
    return Math.max(configured, raised);
  }

  /** Sets the database up for an apply. The settings also serve the checkpoint at its close. */
  synchronized void prepare(DuckDbConnection db, ApplyPlan plan) {
    List<TableStep> steps = plan.allSteps();
    long vector = steps.stream().mapToLong(ApplyMemory::vectorBytes).max().orElse(0);
    long total = steps.stream().flatMap(ApplyMemory::files).mapToLong(LogFile::unpackedBytes).sum();
    long columns = steps.stream().mapToLong(step -> step.after().shape().columns().size()).sum();
    boolean wide = vector > WIDE_VECTOR_BYTES;
    long widest =
        steps.stream().flatMap(ApplyMemory::files).mapToLong(ApplyMemory::rowBytes).max().orElse(0);
    long needed = vector + COPIES_IN_READER * widest + SPARE_BYTES;
    if (wide && needed > configured) {
      raiseTo(needed);
    }
    Map<String, String> settings = new LinkedHashMap<>();
    if (wide || limit() > configured) {
      settings.putAll(ONE_VECTOR);
    }
    if (wide || outgrown || total > WIDE_VECTOR_BYTES) {
      settings.putAll(WITHOUT_WAL);
    }
    for (String name : changedSettings) {
      db.execute("RESET " + name);
    }
    changedSettings = List.copyOf(settings.keySet());
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      db.execute("SET " + setting.getKey() + " = " + setting.getValue());
    }
    if (configured > 0 && (limit() > configured || columns > FEW_COLUMNS)) {
      long blocks = columns > FEW_COLUMNS ? 2 * columns * blockBytes(db) : 0;
      db.execute("SET memory_limit = '" + (limit() + blocks) + "B'");
    }
  }

  /** Returns whether DuckDB's words for a failure say that it has reached its limit. */
  public static boolean isShortage(String reason) {
    return Stream.of(
            "Out of Memory",
            "could not allocate block",
            "failed to pin block",
            "failed to allocate data")
        .anyMatch(reason::contains);
  }

  /**
   * Gives the next attempt more memory, since the rows that a table has already may be wider than
   * the plan shows. Returns what to tell the user.
   */
  public synchronized String noteShortage() {
    long before = limit();
    raiseTo(before + before / 2);
    outgrown = true;
    return limit() > before
        ? "The next attempt may use %d MiB.".formatted(limit() >> 20)
        : "Give the job more memory and raise target.memory-limit, or exclude the widest columns.";
  }

  private void raiseTo(long bytes) {
    raised = Math.min(ceiling, Math.max(limit(), bytes));
    raisedUntil = clock.instant().plus(RAISED_FOR);
  }

  /** Returns the size of one vector of the widest rows that the step adds. */
  private static long vectorBytes(TableStep step) {
    long rowsLeft = VECTOR_ROWS;
    long bytes = 0;
    for (LogFile file :
        files(step).sorted(Comparator.comparingLong(ApplyMemory::rowBytes).reversed()).toList()) {
      long rows = Math.min(rowsLeft, file.rows() - file.deletes());
      bytes += rows * rowBytes(file);
      rowsLeft -= rows;
    }
    return bytes;
  }

  private static long rowBytes(LogFile file) {
    return file.unpackedBytes() / Math.max(1, file.rows());
  }

  private static Stream<LogFile> files(TableStep step) {
    return step.delta().slices().stream().map(Slice::file);
  }

  private static long blockBytes(DuckDbConnection db) {
    return db.rows(
            "SELECT block_size FROM pragma_database_size() WHERE database_name = '"
                + DuckDbConnection.CATALOG
                + "'",
            row -> row.getLong(1))
        .get(0);
  }
}
