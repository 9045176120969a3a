package io.icemirror.postgres.snapshot;

import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.expression.CheckedFilter;
import io.icemirror.postgres.install.NewSlot;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;

/**
 * The source as it was at one LSN, which other connections can enter until this is closed.
 *
 * @param lsn the snapshot sees exactly the transactions whose commit starts before it
 * @param connection inside the snapshot, and keeping it alive
 */
public record ExportedSnapshot(long lsn, String name, long timeMillis, Connection connection)
    implements AutoCloseable {
  /**
   * Exports a snapshot, once every write transaction that is open now has ended.
   *
   * @param waiting told several times a second what it is waiting for
   */
  public static ExportedSnapshot take(
      Sessions sessions, InstalledNames names, Clock clock, Consumer<String> waiting)
      throws SQLException, InterruptedException {
    Connection holder = sessions.open("snapshot");
    try (Connection replication = sessions.openReplication("snapshot")) {
      String command =
          "CREATE_REPLICATION_SLOT %s_%08x TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT"
              .formatted(names.common(), new Random().nextInt());
      NewSlot slot = NewSlot.create(replication, command, holder, waiting);
      // Exported once more, the snapshot outlives the slot, which would hold WAL for the whole
      // copy.
      enter(holder, Objects.requireNonNull(slot.snapshot()));
      return new ExportedSnapshot(
          slot.lsn(),
          Queries.text(holder, "SELECT pg_export_snapshot()").orElseThrow(),
          clock.millis(),
          holder);
    } catch (SQLException | InterruptedException | RuntimeException e) {
      Sessions.abort(holder);
      throw e;
    }
  }

  /** Begins a transaction in the snapshot. A row security policy is then an error, not a filter. */
  public static void enter(Connection connection, String name) throws SQLException {
    begin(connection, name, "SET TRANSACTION READ ONLY");
  }

  /** Does the same for reading through a filter. See {@link CheckedFilter#preparation}. */
  public static void enter(Connection connection, String name, CheckedFilter filter)
      throws SQLException {
    begin(connection, name, filter.preparation());
  }

  private static void begin(Connection connection, String name, String then) throws SQLException {
    Queries.execute(
        connection,
        "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT "
            + InstalledNames.literal(name)
            + "; SET LOCAL row_security = off; SET LOCAL jit = off;"
            + then);
  }

  @Override
  public void close() {
    Sessions.end(connection);
  }
}
