package io.icemirror.postgres.snapshot;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TableState;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.schema.Origin;
import io.icemirror.postgres.values.Extent;
import io.icemirror.postgres.values.Extent.Mark;
import io.icemirror.postgres.values.PgType;
import io.icemirror.postgres.values.TypeMapping;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Gets room for the values that a copy finds. Only the stream's reader gives tables their shapes,
 * so it is told by a notice, and its answer is read from the meta log. Used by one thread.
 */
final class Widener {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int POLLS_A_NOTICE = 300;

  /** A table as the log had it, while a snapshot at this LSN was copied. */
  private record Seen(long lsn, TableShape shape, Map<Integer, Extent> extents) {}

  private final Lake lake;
  private final InstalledNames names;
  private final Map<Integer, Seen> seen = new HashMap<>();

  Widener(Lake lake, InstalledNames names) {
    this.lake = lake;
    this.names = names;
  }

  /** Returns the fields of a copy, as wide as they were last seen. */
  Range.Fields fieldsOf(Range.Copy copy) {
    Range.Fields planned = copy.fields();
    Seen last = seen.get(copy.table());
    if (last == null
        || last.lsn() != copy.lsn()
        || !last.shape().isGivenBy(planned.shape().fieldIds())) {
      return planned;
    }
    return new Range.Fields(
        last.shape(),
        rekeyed(planned.readings(), last.shape()),
        last.extents(),
        rekeyed(planned.numbers(), last.shape()));
  }

  private static <T> Map<Integer, T> rekeyed(Map<Integer, T> byField, TableShape shape) {
    return byField.entrySet().stream()
        .collect(
            Collectors.toMap(
                entry -> shape.widestOf(entry.getKey()).orElseThrow().id(), Map.Entry::getValue));
  }

  /**
   * Returns whether files are good whose values have these extents. They are if only digits have
   * grown, within their type: any type that the reader chooses from here on holds those too.
   */
  static boolean holds(Range.Fields fields, Map<Integer, Extent> needs, TargetLimits limits) {
    return needs.entrySet().stream()
        .allMatch(
            need -> {
              ValueType type = fields.shape().field(need.getKey()).type();
              PgType source = Objects.requireNonNull(fields.readings().get(need.getKey())).source();
              return need.getValue()
                      .marks()
                      .equals(fields.extents().getOrDefault(need.getKey(), Extent.NONE).marks())
                  && TypeMapping.holding(source, type, need.getValue(), limits).equals(type);
            });
  }

  /**
   * Makes the needs known, without waiting.
   *
   * @return the LSN by which the stream has heard of them; 0 if the log has them already
   */
  long announce(Connection connection, Range.Copy copy, Map<Integer, Extent> needs)
      throws SQLException {
    if (isLogged(copy, needs)) {
      return 0;
    }
    // The mark came with the gauge, and the column may have lost it since.
    Map<Integer, Extent> measured = new HashMap<>(needs);
    measured.replaceAll((field, extent) -> extent.without(Mark.UNMEASURED));
    new SourceCatalog(connection, names)
        .announce(Notice.of(new Notice.Needs(copy.leaf(), copy.table(), measured)));
    return Queries.first(
            connection, "SELECT (pg_current_wal_flush_lsn() - '0/0')::int8", row -> row.getLong(1))
        .orElseThrow();
  }

  /**
   * Waits until the log's shape holds the needs. No snapshot could be logged before then anyway.
   */
  void await(Connection connection, Range.Copy copy, Map<Integer, Extent> needs)
      throws SQLException, InterruptedException {
    for (int polls = 0; !isLogged(copy, needs); polls++) {
      if (polls % POLLS_A_NOTICE == 0) {
        announce(connection, copy, needs);
      }
      lake.clock().sleep(POLL);
    }
  }

  /** Throws if the copy is of no use any more. */
  private boolean isLogged(Range.Copy copy, Map<Integer, Extent> needs) {
    LogState log = lake.metaLog().refresh();
    TableLog history = log.tables().get(copy.table());
    TableState table = history == null ? null : history.current();
    TableState.Part part = table == null ? null : table.parts().get(copy.part());
    if (history == null
        || table == null
        || part == null
        || log.epoch() != copy.epoch()
        || !part.wanted()
        || !table.wants(copy.part(), part.wantedAt(), copy.fields().shape().fieldIds())) {
      throw new MirrorException(MirrorException.Kind.PASSING, "its columns changed");
    }
    Map<Integer, Extent> extents = Origin.of(history).orElseThrow().extents();
    seen.put(copy.table(), new Seen(copy.lsn(), table.shape(), extents));
    return rekeyed(needs, table.shape()).entrySet().stream()
        .allMatch(
            need ->
                extents
                    .getOrDefault(need.getKey(), Extent.NONE)
                    .covers(need.getValue().without(Mark.UNMEASURED)));
  }
}
