package io.icemirror.postgres.stream;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Faults;
import java.sql.SQLException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets the slot go of what the meta log holds. A report in the stream does that at no cost. But if
 * {@code synchronous_standby_names} matches our name, Postgres would take the report for a
 * standby's, and let commits return that no standby has. The slot is then advanced between two
 * connections instead.
 */
final class Confirmer {
  private static final Logger LOG = LoggerFactory.getLogger(Confirmer.class);
  private static final long SHORTEST_PAUSE_NANOS = Duration.ofSeconds(10).toNanos();

  /** Advancing reads all the WAL that the slot retains, so the pause grows with what it takes. */
  private static final int PAUSE_PER_ADVANCE = 20;

  private final ReplicationChannel channel;
  private final Clock clock;
  private final Monitor monitor;
  private long confirmed;
  private long pauseNanos = SHORTEST_PAUSE_NANOS;

  /** When the slot last moved, or had no need to. */
  private long settledAt;

  Confirmer(ReplicationChannel channel, Monitor monitor, Clock clock) {
    this.settledAt = clock.nanos();
    this.clock = clock;
    this.channel = channel;
    this.monitor = monitor;
  }

  /** Confirms in the stream what may be, and returns whether there was anything. */
  boolean report() throws SQLException {
    long durable = monitor.durableLsn();
    if (durable <= confirmed) {
      settledAt = clock.nanos();
      return false;
    }
    long lsn = Math.min(durable, monitor.reportableLsn());
    if (lsn <= confirmed) {
      return false;
    }
    Faults.reach(Faults.Point.BEFORE_CONFIRM);
    channel.report(lsn, lsn, false);
    Faults.reach(Faults.Point.AFTER_CONFIRM);
    confirmed = lsn;
    settledAt = clock.nanos();
    return true;
  }

  /** Advances the slot if reports have not for a while. Call it between transactions. */
  void advanceIfDue(long streamLsn) throws SQLException, InterruptedException {
    long began = clock.nanos();
    long durable = monitor.durableLsn();
    if (durable <= confirmed || began - settledAt < pauseNanos) {
      return;
    }
    try {
      channel.restartAndAdvance(streamLsn, durable);
      confirmed = durable;
    } catch (MirrorException e) {
      LOG.warn("The slot keeps its WAL for now. {}", e.getMessage());
    }
    settledAt = clock.nanos();
    pauseNanos = Math.max(SHORTEST_PAUSE_NANOS, PAUSE_PER_ADVANCE * (settledAt - began));
  }
}
