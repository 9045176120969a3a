package io.icemirror.postgres.stream;

import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.RowProbe;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.expression.CheckedFilter;
import io.icemirror.postgres.expression.ExpressionText;
import io.icemirror.postgres.expression.UnusableExpressionException;
import io.icemirror.postgres.schema.Filters;
import io.icemirror.postgres.schema.Origin;
import io.icemirror.postgres.schema.Tracked;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Takes back the tables that were refused for their rows or their snapshots. The catalog cannot
 * show that such a cause is gone, so each is probed after a pause. Thread-safe.
 */
final class RefusalRetries {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(15);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  /** A probe reads the whole table, so the pause after it is this many times as long. */
  private static final int PAUSE_PER_PROBE = 50;

  /** A filter may never return, and the probes of all other tables would wait for it. */
  private static final Duration FILTERED_PROBE = Duration.ofMinutes(30);

  /** The time for a probe that a command is waiting for. */
  private static final Duration QUICK_PROBE = Duration.ofSeconds(2);

  /**
   * When a table is next probed.
   *
   * @param pause the one that follows its next refusal; it doubles each time that the table returns
   * @param waiting whether the table is known to be refused, and {@code dueNanos} is set for that
   */
  private record Schedule(Duration pause, long dueNanos, boolean waiting) {}

  private final InstalledNames names;
  private final SourceConfig config;
  private final Clock clock;
  private final TargetLimits limits;
  private final Map<TableName, Schedule> schedules = new ConcurrentHashMap<>();

  /**
   * {@code refused} are those of an earlier job, which may have had less memory; they are due at
   * once.
   */
  RefusalRetries(StreamSettings settings, Clock clock, List<Tracked> refused) {
    this.clock = clock;
    this.names = settings.names();
    this.config = settings.source();
    this.limits = settings.limits();
    refused.forEach(
        table ->
            schedules.put(table.shape().source(), new Schedule(FIRST_PAUSE, clock.nanos(), true)));
  }

  /** Returns those of the refused tables whose pause is over. */
  List<Tracked> due(List<Tracked> refused) {
    long now = clock.nanos();
    schedules
        .values()
        .removeIf(old -> !old.waiting() && now - old.dueNanos() > LONGEST_PAUSE.toNanos());
    return refused.stream()
        .filter(
            table ->
                now
                        - schedules
                            .compute(
                                table.shape().source(),
                                (name, old) -> {
                                  Duration pause = old == null ? FIRST_PAUSE : old.pause();
                                  return old != null && old.waiting()
                                      ? old
                                      : new Schedule(pause, now + pause.toNanos(), true);
                                })
                            .dueNanos()
                    >= 0)
        .toList();
  }

  /** Probes a table for as long as that takes, and readmits it if nothing is found. */
  void probe(Connection connection, Tracked table) throws SQLException {
    long began = clock.nanos();
    boolean readmitted =
        readmit(
            connection,
            table,
            Filters.of(config, table.origin()).hidesRows() ? FILTERED_PROBE : Duration.ZERO);
    long now = clock.nanos();
    schedules.compute(
        table.shape().source(),
        (name, old) -> {
          Duration pause = old == null ? FIRST_PAUSE : old.pause();
          long rest =
              Math.min(
                  LONGEST_PAUSE.toNanos(),
                  Math.max(FIRST_PAUSE.toNanos(), (now - began) * PAUSE_PER_PROBE));
          return readmitted
              ? new Schedule(
                  Duration.ofNanos(Math.min(LONGEST_PAUSE.toNanos(), pause.toNanos() * 2)),
                  now,
                  false)
              : new Schedule(pause, now + rest, true);
        });
  }

  /** Gives a table a short probe out of turn, and returns whether it was readmitted. */
  boolean probeQuickly(Connection connection, Tracked table) throws SQLException {
    return readmit(connection, table, QUICK_PROBE);
  }

  private boolean readmit(Connection connection, Tracked known, Duration limit)
      throws SQLException {
    SourceCatalog catalog = new SourceCatalog(connection, names);
    long oid = known.table().oid();
    SourceTable table = catalog.describe(oid, oid).orElse(null);
    if (table == null) {
      return false;
    }
    List<String> columns =
        table.liveColumns().stream()
            .filter(column -> isMirrored(known.origin(), column))
            .map(Attribute::name)
            .toList();
    CheckedFilter filter;
    try {
      filter = Filters.of(config, known.origin(), table).check(connection);
    } catch (UnusableExpressionException e) {
      // The next look at the catalog refuses the table for that, and says so.
      catalog.announce(Notice.readmission(oid));
      return true;
    }
    boolean clear;
    try {
      Queries.execute(
          connection,
          "BEGIN; SET LOCAL lock_timeout = '1s';"
              + filter.preparation()
              + "SET LOCAL statement_timeout = "
              + limit.toMillis());
      String rows = ExpressionText.forDriver(filter.condition(connection));
      clear = RowProbe.objection(connection, table, columns, rows, limits).isEmpty();
    } finally {
      Queries.execute(connection, CheckedFilter.UNDO);
    }
    if (clear) {
      catalog.announce(Notice.readmission(oid));
    }
    return clear;
  }

  /** A column that was added since the refusal counts too. */
  private static boolean isMirrored(Origin origin, Attribute column) {
    return origin.fieldOf(column.number()) != 0 || !origin.tracks().containsKey(column.number());
  }
}
