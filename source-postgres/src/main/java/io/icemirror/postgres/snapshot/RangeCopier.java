package io.icemirror.postgres.snapshot;

import io.icemirror.core.commit.Report;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Faults;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.expression.CheckedFilter;
import io.icemirror.postgres.expression.EvaluationFailures;
import io.icemirror.postgres.expression.UnusableExpressionException;
import io.icemirror.postgres.rows.CopyWriter;
import io.icemirror.postgres.rows.RowTooLargeException;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.postgres.values.Extent;
import io.icemirror.postgres.values.Gauge;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies ranges into log files, one at a time, on one connection. */
public final class RangeCopier implements AutoCloseable {
  /** The purpose by which the coordinator finds our connections, to make them give way. */
  static final String PURPOSE = "copy";

  private static final Logger LOG = LoggerFactory.getLogger(RangeCopier.class);
  private static final int PACE_BYTES = 64 << 10;

  /** Lost connections, cancellations, shutdowns, deadlocks and locks not granted. */
  private static final Pattern WORTH_RETRYING = Pattern.compile("08...|57...|40...|55P03");

  /** The snapshot lists the expressions as they were, and the function looks at the present. */
  private static final String REDEFINED =
      """
      SELECT true FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
       WHERE adrelid = ?::oid AND attgenerated = 'v' AND pg_describe_object('pg_attrdef'::regclass, pg_attrdef.oid, 0) IS NULL
      """;

  private final InstalledNames names;
  private final Lake lake;
  private final Codecs codecs;
  private final Widener widener;
  private final long bytesPerSecond;
  private final Sessions sessions;
  private @Nullable Connection connection;

  /** {@code readers} is how many copiers the job has; they share the configured rate. */
  public RangeCopier(
      String mirror, SourceConfig config, Lake lake, TargetLimits limits, int readers) {
    this.names = new InstalledNames(mirror);
    this.lake = lake;
    this.codecs = Codecs.of(limits, config.hashKey());
    this.widener = new Widener(lake, names);
    long limit = config.snapshotBytesPerSecond();
    this.bytesPerSecond =
        limit == 0 ? 0 : Math.max(1, limit / Math.min(readers, config.snapshotConnections()));
    this.sessions = new Sessions(new PostgresConnector(mirror, config));
  }

  /** Copies a range and, unless that fails, reports its files. */
  public Range.Result copy(Range range, Consumer<Report> reports) throws InterruptedException {
    Range.Copy copy = range.copy();
    try {
      Connection open = connection == null ? sessions.open(PURPOSE) : connection;
      connection = open;
      Optional<Range.Result> result = Optional.empty();
      while (result.isEmpty()) {
        result = attempt(open, range, reports);
      }
      return result.get();
    } catch (SQLException e) {
      LOG.debug("Could not copy a range", e);
      disconnect();
      if (PostgresConnector.isAboutValue(e)) {
        refuse(
            copy,
            "Postgres cannot send one of its values: %s. Correct or delete that value, or hide its column with exclude-columns."
                .formatted(Queries.reason(e).replaceFirst("\\.$", "")));
      }
      return range.failed(
          Queries.reason(e), !WORTH_RETRYING.matcher(String.valueOf(e.getSQLState())).matches());
    } catch (UnusableExpressionException e) {
      return range.failed(Objects.requireNonNull(e.getMessage()), true);
    } catch (MirrorException | UncheckedIOException e) {
      disconnect();
      if (e instanceof RowTooLargeException) {
        refuse(copy, MirrorException.describe(e));
      }
      return range.failed(
          MirrorException.describe(e),
          e instanceof MirrorException known && known.kind() != MirrorException.Kind.PASSING);
    }
  }

  /** Returns nothing if a column had to be widened, so that the range must be read again. */
  private Optional<Range.Result> attempt(Connection open, Range range, Consumer<Report> reports)
      throws SQLException, InterruptedException, UnusableExpressionException {
    Range.Copy copy = range.copy();
    Range.Fields fields = widener.fieldsOf(copy);
    Map<Integer, Gauge> gauges =
        Gauge.ofFields(fields.shape(), fields.readings(), fields.extents(), codecs.limits());
    Map<Integer, Extent> needs;
    try (CopyWriter writer =
        new CopyWriter(
            lake,
            copy.epoch(),
            codecs,
            copy.table(),
            copy.part(),
            fields.shape(),
            fields.readings(),
            gauges,
            copy.lsn(),
            copy.timeMillis())) {
      if (!read(open, range, fields, writer)) {
        disconnect();
        return Optional.of(
            range.failed("it was dropped, truncated or rewritten during its snapshot", true));
      }
      needs = Gauge.needs(gauges);
      if (Widener.holds(fields, needs, codecs.limits())) {
        long heardBy = needs.isEmpty() ? 0 : widener.announce(open, copy, needs);
        List<LogFile> files = writer.finish();
        Faults.reach(Faults.Point.AFTER_SNAPSHOT_RANGE);
        reports.accept(
            new Report.Copied(
                copy.epoch(),
                copy.table(),
                copy.part(),
                copy.wantedAt(),
                copy.lsn(),
                fields.shape().fieldIds(),
                range.index(),
                copy.ranges(),
                files,
                heardBy));
        return Optional.of(range.succeeded(writer.rows()));
      }
    }
    widener.await(open, copy, needs);
    return Optional.empty();
  }

  /**
   * Returns false if the table's storage or expressions are no longer those that the snapshot saw.
   */
  private boolean read(Connection open, Range range, Range.Fields fields, CopyWriter writer)
      throws SQLException, InterruptedException, UnusableExpressionException {
    Range.Copy copy = range.copy();
    CheckedFilter filter = copy.filter().check(open);
    ExportedSnapshot.enter(open, copy.snapshot(), filter);
    Queries.execute(
        open,
        "SET LOCAL lock_timeout = '2s'; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL enable_seqscan = "
            + (copy.ranges() == 1));
    Optional<String> table = new SourceCatalog(open, names).lock(copy.leaf());
    if (table.isEmpty()
        || !Queries.holds(
            open, "SELECT pg_relation_filenode(?::oid) = ?::oid", copy.leaf(), copy.fileNode())
        || (copy.virtual() && Queries.holds(open, REDEFINED, copy.leaf()))) {
      return false;
    }
    String statement =
        "COPY %s (SELECT %s FROM ONLY %s t WHERE %s%s) TO STDOUT (FORMAT binary)"
            .formatted(
                range.label(),
                writer.selectList(columnNames(open, copy.leaf(), fields.numbers())),
                table.get(),
                filter.condition(open),
                pages(range));
    boolean evaluates = copy.virtual() || copy.filter().hidesRows();
    try {
      receive(open, statement, writer);
    } catch (SQLException e) {
      if (!evaluates || PostgresConnector.isAboutValue(e)) {
        throw e;
      }
      SQLException failure = EvaluationFailures.withoutValues(e);
      if (EvaluationFailures.isOfExpression(e)) {
        refuse(
            copy,
            "It cannot be copied: %s. Correct the expression, or the row that it fails on."
                .formatted(failure.getMessage()));
      }
      throw failure;
    }
    Queries.execute(open, copy.filter().hidesRows() ? CheckedFilter.UNDO : "ROLLBACK");
    return true;
  }

  /** Another copy would fail at the same row, and meanwhile the other tables would wait. */
  private void refuse(Range.Copy copy, String reason) {
    try (Connection open = sessions.open("refusal")) {
      new SourceCatalog(open, names).announce(Notice.refusal(copy.leaf(), reason));
    } catch (SQLException | MirrorException e) {
      LOG.debug("Could not refuse a table; its next copy will", e);
    }
  }

  /** Returns the names that the columns have now, which may be newer than the snapshot. */
  private static Map<Integer, String> columnNames(
      Connection open, long leaf, Map<Integer, Integer> numbers) throws SQLException {
    List<Integer> fields = List.copyOf(numbers.keySet());
    List<String> found =
        Queries.list(
            open,
            """
        SELECT (pg_identify_object_as_address('pg_class'::regclass, ?::oid, number)).object_names[3]
          FROM unnest(?::int[]) WITH ORDINALITY columns (number, place) ORDER BY place
        """,
            row -> InstalledNames.identifier(String.valueOf(row.getString(1))),
            leaf,
            fields.stream().mapToInt(numbers::get).toArray());
    return IntStream.range(0, fields.size())
        .boxed()
        .collect(Collectors.toMap(fields::get, found::get));
  }

  private static String pages(Range range) {
    if (range.copy().ranges() == 1) {
      return "";
    }
    return " AND ctid >= '(%d,0)'".formatted(range.firstPage())
        + (range.endPage() == 0 ? "" : " AND ctid < '(%d,0)'".formatted(range.endPage()));
  }

  private void receive(Connection open, String statement, CopyWriter writer)
      throws SQLException, InterruptedException {
    CopyMessages messages = new CopyMessages(open, statement);
    Clock clock = lake.clock();
    long began = clock.nanos();
    long bytes = 0;
    long paceAt = PACE_BYTES;
    CopyMessages.Receiver rows = writer::write;
    for (int length = messages.next(rows); length >= 0; length = messages.next(rows)) {
      bytes += length;
      if (bytes >= paceAt && bytesPerSecond > 0) {
        paceAt = bytes + PACE_BYTES;
        clock.sleep(
            Duration.ofNanos((long) (1e9 * bytes / bytesPerSecond)).minus(clock.since(began)));
      }
    }
  }

  /** Gives up the connection until the next range. */
  public void disconnect() {
    Sessions.end(connection);
    connection = null;
  }

  /** Stops a copy that is under way on another thread. */
  @Override
  public void close() {
    sessions.close();
  }
}
