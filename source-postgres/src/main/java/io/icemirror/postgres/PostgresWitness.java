package io.icemirror.postgres;

import io.icemirror.core.commit.CommitSource;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.install.Witness;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has the source bear witness to each append; see {@link Witness}. */
public final class PostgresWitness implements CommitSource {
  private final InstalledNames names;
  private final PostgresConnector connector;
  private @Nullable Connection connection;

  public PostgresWitness(String mirror, SourceConfig config) {
    this.names = new InstalledNames(mirror);
    this.connector = new PostgresConnector(mirror, config);
  }

  @Override
  public String name() {
    return "witness";
  }

  /** The stream's reader takes the epoch once it has the slot. */
  @Override
  public boolean takesEpoch() {
    return true;
  }

  // It never reconnects: the server might by then be a restored one, which lacks the transactions
  // on their way to the log. A lost connection restarts the job, which reads them again.
  @Override
  public void streamArrived() {
    if (connection == null) {
      connection = connector.open("witness");
    }
  }

  @Override
  public void witness(LogState log, long endLsn) {
    streamArrived();
    try {
      if (!Witness.advance(Objects.requireNonNull(connection), names, log, endLsn)) {
        throw new MirrorException(
            MirrorException.Kind.PASSING,
            "Postgres no longer has all that the log has. The job will start anew from its present state.");
      }
    } catch (SQLException e) {
      throw PostgresConnector.explain("record the log's position in Postgres", e);
    }
  }

  @Override
  public void close() {
    Sessions.end(connection);
  }
}
