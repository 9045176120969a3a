package io.icemirror.postgres.install;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableState;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.config.SourceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps the job away from a database that is about to be filled from a dump. Our objects would
 * collide with those in the dump, and the target would follow the source through its empty state.
 */
public final class RestoreGuard {
  /** Only a superuser sees the statements of other roles, but anyone sees their programs' names. */
  private static final String RESTORING =
      """
      SELECT pid FROM pg_stat_activity
       WHERE datname = current_database()
         AND (application_name = 'pg_restore'
              OR application_name = 'psql' AND (state = 'active' OR state_change > now() - interval '3 seconds')
                 AND query ~* '^\\s*(CREATE|ALTER|DROP|COPY|INSERT|COMMENT|GRANT|REVOKE|SET|SELECT pg_catalog\\.set)')
      """;

  /** A dump restores keys after all rows. */
  private static final String HALF_RESTORED =
      """
      SELECT NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ? AND relname = 'witness'
      """;

  /** A size needs no right to read. */
  private static final String HAS_ROWS =
      """
      SELECT EXISTS (SELECT FROM unnest(?::int8[]::oid[]) t LEFT JOIN pg_partition_tree(t) ON true
                      WHERE pg_relation_size(coalesce(relid, t)) > 0)
      """;

  private RestoreGuard() {}

  /**
   * Throws a passing failure until a source that has lost our publication or slot is ready.
   *
   * @param sameDatabase whether it is the database that the log has followed, or a physical copy
   * @param emptyWillDo whether the user has asked to follow the source whatever it holds
   */
  public static void requireRestored(
      Connection connection,
      InstalledNames names,
      SourceConfig config,
      LogState state,
      boolean sameDatabase,
      boolean emptyWillDo)
      throws SQLException {
    Installer installer = new Installer(connection, names, config);
    // A dump restores event triggers last.
    if (sameDatabase && installer.publicationOid() != 0 && installer.hasTriggers()) {
      return;
    }
    if (Queries.holds(connection, HALF_RESTORED, names.common())) {
      throw waiting(
          "A dump has been restored into the source only in part, so the job waits for the rest. If none will"
              + " come, run `icemirror drop --yes`.");
    }
    List<TableState> known =
        state.mirroredTables().stream()
            .filter(table -> config.selects(table.shape().source()))
            .toList();
    Set<TableName> knownNames =
        known.stream().map(table -> table.shape().source()).collect(Collectors.toSet());
    long[] present =
        new SourceCatalog(connection, names)
            .selected(config).entrySet().stream()
                .filter(table -> knownNames.contains(table.getValue()))
                .mapToLong(Map.Entry::getKey)
                .toArray();
    boolean hadRows = known.stream().anyMatch(table -> mayHaveRows(state.table(table.id())));
    boolean empty =
        present.length == 0
            ? !known.isEmpty()
            : !sameDatabase && hadRows && !Queries.holds(connection, HAS_ROWS, (Object) present);
    if (empty && !emptyWillDo) {
      throw waiting(
          "The source has none of the mirrored tables' rows, so the job waits for them to be restored. If they are gone"
              + " for good, run `icemirror resnapshot --all`.");
    }
    // Asked last, because a restore that has made the rows is under way or over.
    String process = Queries.text(connection, RESTORING).orElse(null);
    if (process != null) {
      throw waiting(
          "Process %s seems to be restoring a dump into the source. The job goes on when it has finished."
              .formatted(process));
    }
  }

  private static boolean mayHaveRows(TableLog table) {
    return table.expiredThrough() > 0 || table.files().stream().anyMatch(file -> file.rows() > 0);
  }

  private static MirrorException waiting(String why) {
    return new MirrorException(Kind.PASSING, why);
  }
}
