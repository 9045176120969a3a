package io.icemirror.postgres.install;

import io.icemirror.core.model.Finding;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableState;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.IrregularTable;
import io.icemirror.postgres.catalog.Outline;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.schema.CarriedRules;
import io.icemirror.postgres.schema.ExpressionCheck;
import io.icemirror.postgres.schema.Origin;
import io.icemirror.postgres.schema.PinCheck;
import io.icemirror.postgres.schema.RuleCheck;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Names the tables that the job refuses or would refuse, and those with the rules of two names. It
 * needs nothing installed.
 */
final class RefusalCheck {
  private static final String TREE =
      """
      WITH RECURSIVE asked (t) AS (SELECT ?::oid), tree (t) AS (
        TABLE asked UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = t AND NOT inhdetachpending)
      """;

  private static final String KEY_ONLY =
      """
      SELECT ? AND relkind = 'r' AND relreplident IN ('d', 'i')
          OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped)
        FROM pg_class c WHERE oid = ?::oid
      """;

  private RefusalCheck() {}

  /** Returns a finding for each such table, oldest first. */
  static List<Finding> run(
      Connection connection,
      InstalledNames names,
      SourceConfig config,
      TargetLimits limits,
      Optional<LogState> log)
      throws SQLException {
    SourceCatalog catalog = new SourceCatalog(connection, names);
    RuleCheck rules = RuleCheck.of(config, log, catalog);
    Map<TableName, Origin> origins = new HashMap<>();
    Map<TableName, String> refusalsUntilProbed = new HashMap<>();
    List<TableLog> known = log.stream().flatMap(state -> state.tables().values().stream()).toList();
    CarriedRules carried =
        new CarriedRules(
            config,
            known.stream()
                .filter(table -> table.current().mirrored() || table.current().refusal() != null)
                .flatMap(table -> Origin.of(table).stream())
                .toList(),
            catalog.selected(config));
    for (TableLog table : known) {
      Origin origin = Origin.of(table).map(carried::caughtUp).orElse(null);
      if (origin != null && table.current().life() != TableState.Life.DROPPED) {
        String refusal = table.current().refusal();
        origins.put(origin.table().tableName(), origin);
        if (origin.awaitsProbe() && refusal != null) {
          refusalsUntilProbed.put(origin.table().tableName(), refusal);
        }
      }
    }
    Set<TableName> mirrored =
        log.stream()
            .flatMap(state -> state.mirroredTables().stream())
            .map(table -> table.shape().source())
            .collect(Collectors.toSet());
    boolean installed =
        !Installer.isUnsafe(connection, names)
            && Queries.holds(
                connection,
                names.sql(
                    "SELECT has_function_privilege(p.oid, 'EXECUTE') FROM pg_proc p WHERE proname = 'generations' AND pronamespace = to_regnamespace('@schema@')"));
    List<Finding> findings = new ArrayList<>();
    String query =
        TREE
            + "SELECT ("
            + InstallScript.irregulars("(SELECT t FROM asked)", "ARRAY(TABLE tree)")
            + ")";
    for (Outline outline : Outline.ofSelected(connection, names, config)) {
      SourceTable table = outline.table();
      TableName name = table.tableName();
      List<IrregularTable> irregulars =
          List.of(
              Json.read(
                  Queries.text(connection, query, table.oid()).orElseThrow(),
                  IrregularTable[].class));
      Optional<String> unfollowable =
          ExpressionCheck.refusal(
              connection,
              names,
              config,
              (installed
                      ? catalog.describe(table.oid(), table.oid())
                      : Optional.<SourceTable>empty())
                  .filter(found -> found.leaves().stream().allMatch(Leaf::published))
                  .orElse(withExpectedIdentity(connection, config, table)),
              origins.get(name));
      rules
          .refusal(name, table.columnNames(), origins.get(name), mirrored.contains(name))
          .or(() -> PinCheck.refusal(config, limits, table, origins.get(name)))
          .or(() -> unfollowable)
          .map(reason -> refused(Finding.Level.ERROR, name, reason))
          .or(
              () ->
                  IrregularTable.refusal(irregulars, config)
                      .or(() -> Optional.ofNullable(refusalsUntilProbed.get(name)))
                      .map(reason -> refused(Finding.Level.WARNING, name, reason)))
          .ifPresent(findings::add);
      Stream.ofNullable(origins.get(name))
          .flatMap(origin -> CarriedRules.warnings(config, origin).stream())
          .forEach(warning -> findings.add(Finding.warning("tables", warning)));
    }
    return findings;
  }

  /** Gives a table that is not published yet a leaf, if that will not have whole old rows. */
  private static SourceTable withExpectedIdentity(
      Connection connection, SourceConfig config, SourceTable table) throws SQLException {
    boolean keyOnly =
        !table.key().isEmpty()
            && config.tables().stream().anyMatch(spec -> spec.where() != null)
            && Queries.holds(connection, KEY_ONLY, config.keepIdentity(), table.oid());
    List<Long> chain = List.of(table.oid());
    return keyOnly
        ? table.withLeaves(
            List.of(new Leaf(table.oid(), chain, 0, false, true, null, 0, false, List.of())))
        : table;
  }

  private static Finding refused(Finding.Level level, TableName table, String reason) {
    return new Finding(level, "tables", table + " is refused. " + reason, table);
  }
}
