package io.icemirror.postgres.stream;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.install.Slot;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the source through a connection of its own, so that what it sees does not depend on the
 * stream: where the WAL ends, what the slot retains, and whether the sender is at work. One thread
 * calls {@link #round}; all else is thread-safe.
 */
final class SourceSampler {
  private static final Logger LOG = LoggerFactory.getLogger(SourceSampler.class);
  private static final Duration INTERVAL = Duration.ofMillis(500);
  private static final Duration SLOT_INTERVAL = Duration.ofSeconds(2);
  private static final int MOST_SAMPLES = 2_000;

  // A server on which nobody reads our slot is not the one that the stream's LSNs come from.
  private static final String SAMPLE =
      """
      SELECT (pg_current_wal_flush_lsn() - '0/0')::int8, (extract(epoch FROM clock_timestamp()) * 1000)::int8,
             current_setting('wal_block_size')::int8,
             current_setting('synchronous_standby_names') ~* '[*]|icemirror '
        FROM pg_replication_slots WHERE slot_name = ? AND active
      """;
  private static final String SENDER_IS_WORKING =
      "SELECT coalesce(wait_event_type <> 'Client', true) FROM pg_stat_activity WHERE pid = ?";

  /** Every commit before {@code time}, by our clock, lies before {@code lsn}. */
  private record Sample(
      long time, long lsn, long serverTime, long pageBytes, boolean countsUsAsStandby) {}

  private final InstalledNames names;
  private final Clock clock;
  private final Sessions sessions;

  // Guarded by this.
  private final Deque<Sample> unmatched = new ArrayDeque<>();
  private @Nullable Sample newest;

  private volatile int sender;
  private volatile long retainedWalBytes;
  private volatile long senderWorkedAt;

  private @Nullable Connection connection;
  private long slotSeenAt;

  SourceSampler(InstalledNames names, Sessions sessions, Clock clock) {
    this.clock = clock;
    this.names = names;
    this.sessions = sessions;
  }

  /** Starts the samples, now that this server process sends the stream. */
  void streaming(int senderProcess) {
    sender = senderProcess;
  }

  long retainedWalBytes() {
    return retainedWalBytes;
  }

  /**
   * Returns the LSN up to which a report of ours ends no commit's wait for a synchronous standby; 0
   * while the server would take us for one.
   */
  synchronized long reportableLsn() {
    return newest == null || newest.countsUsAsStandby() ? 0 : newest.lsn();
  }

  long senderWorkedAt() {
    return senderWorkedAt;
  }

  /**
   * Returns a time before which the source committed nothing beyond an LSN; 0 if nothing new is
   * known.
   *
   * @param commitTime the server's time of some commit before the LSN. It dates a backlog from
   *     before the first sample
   */
  synchronized long timeOf(long lsn, long commitTime) {
    long time = 0;
    while (!unmatched.isEmpty() && unmatched.getFirst().lsn() <= lsn) {
      time = unmatched.removeFirst().time();
    }
    if (newest != null && commitTime > 0 && commitTime <= newest.serverTime()) {
      time = Math.max(time, newest.time() - (newest.serverTime() - commitTime));
    }
    return time;
  }

  Duration round() {
    if (sender == 0) {
      try {
        lookAtSlot();
      } catch (SQLException | MirrorException e) {
        LOG.debug("Could not look at the slot; the reader says why it cannot start", e);
      }
      return SLOT_INTERVAL;
    }
    try {
      sample();
      lookAtSlot();
    } catch (SQLException e) {
      throw PostgresConnector.explain("see how far Postgres has come", e);
    }
    return INTERVAL;
  }

  private void sample() throws SQLException {
    Connection open = connection();
    long now = clock.millis();
    Sample sample =
        Queries.first(
                open,
                SAMPLE,
                row ->
                    new Sample(
                        now, row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4)),
                names.common())
            .orElse(null);
    if (sample != null && add(sample) && sample.lsn() % sample.pageBytes() == 0) {
      // Postgres flushes an open transaction's WAL in whole pages, and the stream cannot pass half
      // a
      // record. An empty commit has the rest flushed, and waits for neither disk nor standby.
      Queries.text(open, "SELECT pg_current_xact_id()");
    }
  }

  /** Returns whether the log has yet to reach the sample before, which had the same LSN. */
  private synchronized boolean add(Sample sample) {
    boolean repeated = !unmatched.isEmpty() && unmatched.getLast().lsn() == sample.lsn();
    if (repeated || unmatched.size() == MOST_SAMPLES) {
      unmatched.removeLast();
    }
    unmatched.addLast(sample);
    newest = sample;
    return repeated;
  }

  private void lookAtSlot() throws SQLException {
    long now = clock.millis();
    if (now - slotSeenAt >= SLOT_INTERVAL.toMillis()) {
      slotSeenAt = now;
      retainedWalBytes = Slot.find(connection(), names).map(Slot::retainedBytes).orElse(0L);
      if (Queries.holds(connection(), SENDER_IS_WORKING, sender)) {
        senderWorkedAt = now;
      }
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null || connection.isClosed()) {
      connection = sessions.open("monitor");
    }
    return connection;
  }
}
