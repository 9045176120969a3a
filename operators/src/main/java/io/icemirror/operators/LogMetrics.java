package io.icemirror.operators;

import io.icemirror.core.control.SnapshotStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableState;
import io.icemirror.core.runtime.Clock;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.metrics.MetricGroup;

/** The gauges that describe the log. They are worked out when read, not at every commit. */
final class LogMetrics {
  private final Clock clock;
  private volatile LogState state = LogState.empty("", "");
  private volatile long committedAt;

  LogMetrics(MetricGroup group, Lake lake) {
    clock = lake.clock();
    group.gauge("logPosition", () -> state.position());
    group.gauge("lastCommitTime", () -> committedAt);
    group.gauge("tablesStreaming", () -> count(table -> !table.awaitsSnapshot()));
    group.gauge("tablesSnapshotting", () -> count(TableState::awaitsSnapshot));
    group.gauge("tablesRefused", () -> state.refusedTables().size());
    group.gauge("unfitValues", this::unfitValues);
    group.gauge(
        "snapshotPercent",
        () -> count(TableState::awaitsSnapshot) == 0 ? 100 : percentCopied(lake));
  }

  void update(LogState newState) {
    state = newState;
    committedAt = clock.millis();
  }

  private long count(Predicate<TableState> which) {
    return state.mirroredTables().stream().filter(which).count();
  }

  private long unfitValues() {
    LogState now = state;
    return now.mirroredTables().stream()
        .mapToLong(table -> now.table(table.id()).unfitValues())
        .sum();
  }

  private static long percentCopied(Lake lake) {
    Collection<SnapshotStatus.Progress> tables =
        lake.status()
            .read(SnapshotStatus.PART, SnapshotStatus.class)
            .map(status -> status.tables().values())
            .orElse(List.of());
    long pages = tables.stream().mapToLong(SnapshotStatus.Progress::pages).sum();
    return 100
        * tables.stream().mapToLong(SnapshotStatus.Progress::pagesDone).sum()
        / Math.max(1, pages);
  }
}
