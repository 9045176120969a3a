package io.icemirror.postgres.stream;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableState;
import io.icemirror.core.runtime.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows the tables whose rows Postgres keeps failing to evaluate. Snapshots keep such a table
 * right, so nothing else would show that every write costs one. The reader writes, and any thread
 * may read.
 */
final class FailingEvaluations {
  /** A backlog whose expression is gone fails in one burst, which one snapshot mends. */
  static final Duration BURST = Duration.ofSeconds(3);

  /** Rows that succeed between failing ones do not show that the cause is gone. */
  static final Duration RECOVERY = Duration.ofMinutes(1);

  static final Duration SHOWN = Duration.ofHours(1);

  private record Failures(long firstNanos, long lastNanos, String reason) {}

  private final Clock clock;
  private final Map<Integer, Failures> byTable = new ConcurrentHashMap<>();

  FailingEvaluations(Clock clock) {
    this.clock = clock;
  }

  void failed(int table, String reason) {
    long now = clock.nanos();
    Failures before = byTable.get(table);
    byTable.put(table, new Failures(before == null ? now : before.firstNanos(), now, reason));
  }

  void succeeded(int table) {
    Failures before = byTable.isEmpty() ? null : byTable.get(table);
    if (before != null && clock.since(before.lastNanos()).compareTo(RECOVERY) >= 0) {
      byTable.remove(table);
    }
  }

  /** Returns a warning for each such table that is still mirrored. */
  List<String> warnings(LogState log) {
    List<String> warnings = new ArrayList<>();
    for (TableState table : byTable.isEmpty() ? List.<TableState>of() : log.mirroredTables()) {
      Failures failures = byTable.get(table.id());
      if (failures != null
          && failures.lastNanos() - failures.firstNanos() >= BURST.toNanos()
          && clock.since(failures.lastNanos()).compareTo(SHOWN) < 0) {
        warnings.add(
            ("%s is copied again and again, because its changes cannot be evaluated: %s. Remove that cause, or hide"
                    + " the generated column with exclude-columns. A function that needs a search_path should SET its own.")
                .formatted(table.shape().source(), failures.reason().replaceFirst("\\.$", "")));
      }
    }
    return warnings;
  }
}
