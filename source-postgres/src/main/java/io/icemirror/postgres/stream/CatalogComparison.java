package io.icemirror.postgres.stream;

import io.icemirror.postgres.catalog.Currency;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.IrregularTable;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceComments;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.install.Publication;
import io.icemirror.postgres.schema.ExpressionCheck;
import io.icemirror.postgres.schema.MirroredComments;
import io.icemirror.postgres.schema.Origin;
import io.icemirror.postgres.schema.SchemaTracker.Known;
import io.icemirror.postgres.schema.Tracked;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One comparison of the catalog with the tables as the stream has left them. */
final class CatalogComparison {
  static final Duration SHORT_LOCK = Duration.ofMillis(200);

  private static final String UNPUBLISHED =
      "The job may not publish it or set its replica identity. Have a superuser or the admin role run the script that `icemirror setup --print` gives.";

  private final Connection connection;
  private final InstalledNames names;
  private final SourceCatalog catalog;
  private final SourceConfig config;
  private final Currency currency;
  private final Publication.Outcome outcome;
  private final List<String> warnings;
  private boolean busy;
  private boolean announced;

  /** {@code outcome} is that of the update of the publication that came just before. */
  CatalogComparison(
      Connection connection,
      StreamSettings settings,
      Currency currency,
      Publication.Outcome outcome) {
    this.currency = currency;
    this.connection = connection;
    this.names = settings.names();
    this.catalog = new SourceCatalog(connection, settings.names());
    this.config = settings.source();
    this.outcome = outcome;
    this.warnings = new ArrayList<>(outcome.warnings());
    this.busy = outcome.busy();
  }

  /** Describes every selected table, for a stream that starts anew. */
  List<Description> describeAll() throws SQLException {
    List<Description> all = new ArrayList<>();
    for (SourceTable table : catalog.selectedTables(config)) {
      all.add(describe(table, null));
    }
    return all;
  }

  /** Sends a notice for each table that is not as it is known. */
  void announceDifferences(List<Known> known) throws SQLException {
    Map<Long, Known> byOid = new HashMap<>();
    known.forEach(table -> byOid.put(table.table().table().oid(), table));
    List<SourceTable> present = catalog.selectedTables(config);
    Set<Long> presentOids = present.stream().map(SourceTable::oid).collect(Collectors.toSet());
    for (Known gone : known) {
      if (!presentOids.contains(gone.table().table().oid())) {
        announce(gone.table().table(), gone);
      }
    }
    Map<Long, SourceComments> comments = SourceComments.read(connection, presentOids);
    for (SourceTable table : present) {
      Known before = byOid.get(table.oid());
      boolean described = before == null || differs(describe(table, before), before);
      if (described) {
        announce(table, before);
      }
      SourceComments found = Objects.requireNonNull(comments.get(table.oid()));
      // The description may bring the table or a column that a comment is on.
      if ((described && !found.byNumber().isEmpty())
          || (before != null && differs(found, before.table(), described))) {
        announced = true;
        catalog.announce(Notice.of(found));
      }
    }
  }

  private static boolean differs(SourceComments now, Tracked before, boolean described) {
    return (before.mirrored() || described)
        && !MirroredComments.of(before, now).equals(before.shape().comments());
  }

  private boolean differs(Description now, Known before) {
    if (before.table().mirrored()) {
      return !currency.applyTo(now.table()).settled().equals(before.table().table())
          || now.denial() != null
          || IrregularTable.refusal(now.table().irregulars(), config).isPresent();
    }
    Description judged = before.judged();
    return judged == null
        || !judged.table().equals(now.table())
        || !Objects.equals(judged.denial(), now.denial());
  }

  private Description describe(SourceTable table, @Nullable Known before) throws SQLException {
    boolean mirrored = before != null && before.table().mirrored();
    // A table whose rows already stream needs no right to read until it needs a snapshot.
    String denial = mirrored ? null : catalog.denial(table.oid()).orElse(null);
    if ((!config.manage() || outcome.denied().contains(table.oid()))
        && !table.leaves().stream().allMatch(Leaf::published)) {
      denial = UNPUBLISHED;
    }
    if (denial == null) {
      Origin origin = before == null ? null : before.table().origin();
      denial = ExpressionCheck.refusal(connection, names, config, table, origin).orElse(null);
    }
    Set<Long> leaves = table.leaves().stream().map(Leaf::oid).collect(Collectors.toSet());
    return Description.found(
        table,
        before == null
            ? List.of()
            : before.table().table().leaves().stream()
                .map(Leaf::oid)
                .filter(leaf -> !leaves.contains(leaf))
                .toList(),
        denial);
  }

  /** Describes a table under a lock, so that no DDL comes between the look and its commit. */
  private void announce(SourceTable table, @Nullable Known before) throws SQLException {
    announced = true;
    long oid = table.oid();
    try {
      // Without the right to read, the role cannot lock the table. The next look mends a stale
      // word.
      boolean lockable = catalog.mayLock(oid);
      Queries.inTransaction(
          connection,
          SHORT_LOCK,
          () -> {
            boolean locked = !lockable || catalog.lock(oid).isPresent();
            SourceTable now =
                catalog
                    .describe(oid, oid)
                    .filter(found -> config.selects(found.tableName()))
                    .orElse(null);
            if (now == null) {
              Optional<Boolean> partition = catalog.isPartition(oid);
              catalog.announce(Notice.lost(oid, partition.isPresent(), partition.orElse(false)));
            } else if (locked) {
              catalog.announce(Notice.of(describe(now, lockable ? before : null)));
            } else {
              busy = true;
            }
          });
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      busy = true;
      warnings.add("Cannot describe %s: %s.".formatted(table.tableName(), Queries.reason(e)));
    }
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Returns whether a lock stood in the way. */
  boolean busy() {
    return busy;
  }

  /** Returns whether the catalog was as it is known, with nothing left to mend. */
  boolean agreed() {
    return !announced && warnings.isEmpty();
  }
}
