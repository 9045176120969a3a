package io.icemirror.postgres.install;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Backoff;
import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.config.SourceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes what a mirror put in Postgres. It can be repeated after a failure at any step. */
public final class Uninstaller {
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(2);
  private static final int SLOT_ATTEMPTS = 6;

  // Another publication may have come to rely on the identity that we set: it sends the updates of
  // a table that would have none, or filters them by columns that may be outside the key. Another
  // mirror's trigger sets the identity that it needs by itself.
  private static final String FORMER_IDENTITIES =
      """
      SELECT relation::regclass::text, former,
             (SELECT min(pubname::text) FROM @schema@.entries_of(relation) JOIN pg_publication p ON p.oid = publication
               WHERE (pubupdate OR pubdelete) AND relreplident = 'f' AND NOT @schema@.full_fails(relation, false)
                 AND (has_filter OR former = 'NOTHING' OR former = 'DEFAULT' AND @schema@.key_of(relation) = '{}')
                 AND NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtname = pubname || '_end' AND evtenabled = 'A'))
        FROM @schema@.identities JOIN pg_class c ON c.oid = relation, @schema@.former_identity(relation) former
       WHERE relkind = 'r' ORDER BY 1
      """;

  private record Former(String table, String identity, @Nullable String stillPublishedBy) {}

  private final Connection connection;
  private final InstalledNames names;
  private final SourceConfig config;
  private final List<String> report = new ArrayList<>();

  public Uninstaller(Connection connection, InstalledNames names, SourceConfig config) {
    this.connection = connection;
    this.config = config;
    this.names = names;
  }

  /** Returns a line for each thing removed or left. */
  public List<String> run(Clock clock) throws SQLException, InterruptedException {
    dropSlot(clock);
    if (Queries.holds(
        connection, "SELECT true FROM pg_publication WHERE pubname = ?", names.common())) {
      change(names.sql("DROP PUBLICATION @schema@"));
      report.add("Dropped the publication " + names.common() + ".");
    }
    if (Queries.holds(connection, "SELECT to_regnamespace(?) IS NOT NULL", names.common())) {
      new Installer(connection, names, config).renewFunctions();
      change(names.sql("DROP FUNCTION IF EXISTS @schema@.on_ddl() CASCADE"));
      restoreIdentities();
      change(names.sql("DROP SCHEMA @schema@ CASCADE"));
      report.add("Dropped the schema " + names.common() + ", with its event triggers.");
    }
    return report.isEmpty()
        ? List.of("Postgres holds nothing of this mirror.")
        : List.copyOf(report);
  }

  private void dropSlot(Clock clock) throws SQLException, InterruptedException {
    Backoff backoff = new Backoff(Duration.ofSeconds(2));
    // The server takes a moment to notice that a job has stopped.
    for (int attempt = 1; ; attempt++) {
      Slot slot = Slot.find(connection, names).filter(Slot::ours).orElse(null);
      if (slot == null) {
        return;
      }
      if (slot.holder() == 0) {
        Slot.drop(connection, names);
        report.add("Dropped the replication slot " + names.common() + ".");
        return;
      }
      if (attempt == SLOT_ATTEMPTS) {
        throw new MirrorException(
            MirrorException.Kind.NEEDS_ACTION,
            "The slot %s is in use by process %d. Stop the mirror's job first; nothing was removed."
                .formatted(names.common(), slot.holder()));
      }
      backoff.pause(clock);
    }
  }

  private void restoreIdentities() throws SQLException {

    for (Former former :
        Queries.list(
            connection,
            names.sql(FORMER_IDENTITIES),
            row -> new Former(row.getString(1), row.getString(2), row.getString(3)))) {
      String statement =
          "ALTER TABLE ONLY " + former.table() + " REPLICA IDENTITY " + former.identity();
      if (former.stillPublishedBy() == null) {
        change(statement);
        report.add("Restored the replica identity of " + former.table() + ".");
      } else {
        report.add(
            "Left the replica identity of %s, without which publication %s would fail its updates. To restore it: %s;"
                .formatted(former.table(), former.stillPublishedBy(), statement));
      }
    }
  }

  private void change(String sql) throws SQLException {
    Queries.inTransaction(connection, LOCK_TIMEOUT, () -> Queries.execute(connection, sql));
  }
}
