package io.icemirror.postgres.install;

import io.icemirror.core.model.MirrorException;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The mirror's replication slot, as Postgres lists it.
 *
 * @param holder the process that streams from it; 0 if none does
 * @param lost whether Postgres has given up the WAL or the catalog rows that it needs
 */
public record Slot(
    String database,
    boolean ours,
    int holder,
    boolean lost,
    long confirmedLsn,
    long retainedBytes) {
  private static final String QUERY =
      """
      SELECT coalesce(database, ''), coalesce(database = current_database() AND plugin = 'pgoutput', false), coalesce(active_pid, 0),
             coalesce(wal_status = 'lost', false) OR coalesce(to_jsonb(s) ->> 'conflicting' = 'true', false)
               OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL OR confirmed_flush_lsn IS NULL,
             coalesce(confirmed_flush_lsn - '0/0', 0)::int8, coalesce(pg_current_wal_lsn() - restart_lsn, 0)::int8
        FROM pg_replication_slots s WHERE slot_name = ?
      """;

  public static Optional<Slot> find(Connection connection, InstalledNames names)
      throws SQLException {
    return Queries.first(
        connection,
        QUERY,
        row ->
            new Slot(
                row.getString(1),
                row.getBoolean(2),
                row.getInt(3),
                row.getBoolean(4),
                row.getLong(5),
                row.getLong(6)),
        names.common());
  }

  /** Refuses a slot of this name that serves another database. Slot names span the cluster. */
  public void requireOurs(InstalledNames names) {
    if (!ours) {
      throw new MirrorException(
          MirrorException.Kind.FATAL,
          "The replication slot %s belongs to another mirror or consumer, on database '%s'. Give this mirror another name."
              .formatted(names.common(), database));
    }
  }

  public static void drop(Connection connection, InstalledNames names) throws SQLException {
    Queries.text(connection, "SELECT pg_drop_replication_slot(?)", names.common());
  }
}
