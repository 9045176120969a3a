package io.icemirror.postgres.snapshot;

import io.icemirror.core.model.MirrorException;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.connect.PostgresConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the stream to refuse a table whose snapshots come to nothing. */
final class Refuser {
  private static final Logger LOG = LoggerFactory.getLogger(Refuser.class);
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(1);

  private final Sessions sessions;
  private final InstalledNames names;
  private final Consumer<MirrorException> onFailure;

  Refuser(Sessions sessions, InstalledNames names, Consumer<MirrorException> onFailure) {
    this.onFailure = onFailure;
    this.sessions = sessions;
    this.names = names;
  }

  /** Returns whether the refusal is on its way to the log. */
  boolean refuse(SourceTable table, String cause) {
    String reason =
        ("Its snapshot does not succeed: %s. Remove that cause, or exclude the table. The job tries"
                + " again by itself.")
            .formatted(cause.replaceFirst("\\.$", ""));
    try (Connection connection = sessions.open("refusal")) {
      SourceCatalog catalog = new SourceCatalog(connection, names);
      if (!refuseByName(connection, catalog, table, reason)) {
        catalog.announce(Notice.refusal(table.oid(), reason));
      }
      LOG.warn("{} is refused. {}", table.tableName(), reason);
      return true;
    } catch (SQLException e) {
      onFailure.accept(PostgresConnector.explain("refuse " + table.tableName(), e));
    } catch (MirrorException e) {
      onFailure.accept(e);
    }
    return false;
  }

  /**
   * A table that is rebuilt again and again has been replaced by now, or soon will be. The lock
   * makes sure that the refusal commits while the table that it names exists.
   */
  private static boolean refuseByName(
      Connection connection, SourceCatalog catalog, SourceTable table, String reason) {
    String name =
        InstalledNames.identifier(table.schema()) + "." + InstalledNames.identifier(table.name());
    try {
      Queries.inTransaction(
          connection,
          LOCK_TIMEOUT,
          () -> {
            Queries.execute(connection, "LOCK TABLE ONLY " + name + " IN ACCESS SHARE MODE");
            long oid =
                Queries.first(
                        connection,
                        "SELECT coalesce((SELECT oid FROM pg_class WHERE oid = ?::oid), ?::regclass::oid)",
                        row -> row.getLong(1),
                        table.oid(),
                        name)
                    .orElseThrow();
            catalog.announce(Notice.refusal(oid, reason));
          });
      return true;
    } catch (SQLException e) {
      LOG.debug("Could not lock a table to refuse it", e);
      return false;
    }
  }
}
