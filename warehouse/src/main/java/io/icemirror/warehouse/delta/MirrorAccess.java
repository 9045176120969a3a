package io.icemirror.warehouse.delta;

import io.icemirror.core.model.LogState;
import io.icemirror.core.plan.TargetState;
import io.icemirror.core.runtime.Clock;
import io.icemirror.targetsql.rows.LogSql;
import java.time.Duration;

/** What streams need of the mirror. An implementation opens nothing until it is asked. */
public interface MirrorAccess {
  /** Reads the target's state in the connection's transaction. */
  TargetState state();

  /** Returns the newest state of the log, which is never behind the target's. */
  LogState log();

  LogSql logSql();

  /** Returns how long the log keeps history for everyone. */
  Duration retention();

  /** Returns how long the log keeps history for a stream that is not consumed. */
  Duration streamRetention();

  Clock clock();
}
