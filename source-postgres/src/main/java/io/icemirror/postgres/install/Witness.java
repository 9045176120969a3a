package io.icemirror.postgres.install;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The row in the source that names our log and says how far it has come.
 *
 * <p>It is written before each append, and so after every transaction in that append. A source
 * whose row is as new as the log therefore has all that the log has. A restored backup has the same
 * identifier, timeline and slot as the original, and nothing else would tell them apart.
 */
public record Witness(String logId, String logLocation, long restart, long endLsn) {
  /** The {@code restart} of a source that is between two slots. */
  public static final long NO_HISTORY = -1;

  public static Optional<Witness> read(Connection connection, InstalledNames names)
      throws SQLException {
    if (Installer.isUnsafe(connection, names)
        || !Queries.holds(
            connection,
            names.sql(
                "SELECT has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE') FROM pg_class c"
                    + " JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = '@schema@' AND relname = 'witness'"))) {
      return Optional.empty();
    }
    return Queries.first(
        connection,
        names.sql("SELECT log_id, log_location, restart, end_lsn FROM @schema@.witness"),
        row -> new Witness(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)));
  }

  /** Refuses to share a slot with the mirror of another log. */
  public void requireLog(Optional<String> id, InstalledNames names) {
    if (!id.equals(Optional.of(logId))) {
      throw new MirrorException(
          MirrorException.Kind.FATAL,
          ("The slot and publication %s belong to another mirror named %s, whose log is at %s. Give this mirror another name or,"
                  + " if that log is gone for good, run `icemirror drop --yes` and start again.")
              .formatted(names.common(), names.mirror(), logLocation));
    }
  }

  public boolean covers(LogState.Witnessed log) {
    return restart == log.restart() && endLsn >= log.endLsn();
  }

  public void write(Connection connection, InstalledNames names) throws SQLException {
    Queries.text(
        connection,
        names.sql(
            """
        INSERT INTO @schema@.witness VALUES (true, ?, ?, ?, ?) ON CONFLICT (only_row) DO UPDATE
          SET log_location = excluded.log_location, restart = excluded.restart, end_lsn = excluded.end_lsn
          WHERE witness.log_id = excluded.log_id RETURNING log_id
        """),
        logId,
        logLocation,
        restart,
        endLsn);
    read(connection, names).orElseThrow().requireLog(Optional.of(logId), names);
  }

  /**
   * Returns whether the publication is at the version under which the slot's stream began. A row of
   * format 1 has none, and takes this one.
   */
  public static boolean vouchesFor(
      Connection connection, InstalledNames names, long publicationVersion) throws SQLException {
    return Queries.holds(
        connection,
        names.sql(
            "UPDATE @schema@.witness SET publication_version = coalesce(publication_version, ?) RETURNING publication_version = ?"),
        publicationVersion,
        publicationVersion);
  }

  /** Records the publication's version, before a new slot is made. */
  public static void recordPublication(Connection connection, InstalledNames names, long version)
      throws SQLException {
    Queries.text(
        connection,
        names.sql("UPDATE @schema@.witness SET publication_version = ? RETURNING true"),
        version);
  }

  /** Moves the row on to an LSN. Returns false unless it covered the log until now. */
  public static boolean advance(
      Connection connection, InstalledNames names, LogState log, long toLsn) throws SQLException {
    return Queries.holds(
        connection,
        names.sql(
            "UPDATE @schema@.witness SET end_lsn = greatest(end_lsn, ?) WHERE log_id = ? AND restart = ? AND end_lsn >= ? RETURNING true"),
        toLsn,
        log.id(),
        log.witnessed().restart(),
        log.witnessed().endLsn());
  }
}
