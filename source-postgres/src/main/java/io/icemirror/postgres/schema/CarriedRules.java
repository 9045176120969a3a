package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.schema.Origin.Digest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides when a table stops carrying the rules of a former name.
 *
 * <p>A rename must not bring hidden rows or values to light, so a table keeps the rules of every
 * name that it has had. The user ends that by deleting the old name's item. But once another table
 * has that name, as after a swap, the item is needed. The name is then let go when the user has
 * edited, under the table's present name, each setting that the old name would add. A restart alone
 * never does it, since the job restarts by itself.
 */
public final class CarriedRules {
  private final SourceConfig config;
  private final Map<Long, TableName> presentNames;
  private final Set<TableName> taken;

  /** The file as it was, as far as it concerned the log's tables. */
  private final Set<Digest> before = new HashSet<>();

  /**
   * Compares the configuration with the one that the log was last written under.
   *
   * @param origins of the mirrored and the refused tables
   * @param presentNames by OID, the names that the selected tables have in the source now
   */
  public CarriedRules(
      SourceConfig config, Collection<Origin> origins, Map<Long, TableName> presentNames) {
    this.config = config;
    this.presentNames = presentNames;
    this.taken = Set.copyOf(presentNames.values());
    origins.stream().map(Origin::rules).filter(Objects::nonNull).forEach(before::addAll);
  }

  /** Returns a table's name in the source, which the stream may have yet to tell of. */
  TableName presentName(Origin origin) {
    return presentNames.getOrDefault(origin.table().oid(), origin.table().tableName());
  }

  /** Returns the names whose rules the table no longer needs once it has its present name. */
  List<TableName> released(Origin origin) {
    TableName own = presentName(origin);
    if (origin.rules() == null) {
      return List.of();
    }
    return origin.tableNames().stream()
        .filter(
            name ->
                !name.equals(own)
                    && taken.contains(name)
                    && !origin.table().ancestors().contains(name))
        .filter(
            name -> {
              Set<String> added = settingsAdded(config, name, own);
              return !added.isEmpty() && settingsEdited(own, name).containsAll(added);
            })
        .toList();
  }

  /** Returns an origin as it will be once a job with this configuration has caught up. */
  public Origin caughtUp(Origin origin) {
    TableName own = presentName(origin);
    SourceTable table = origin.table();
    Origin renamed =
        own.equals(table.tableName())
            ? origin
            : origin.formerly(table.tableName()).with(table.identifiedAs(table.oid(), own));
    return renamed.forgetting(released(origin));
  }

  /** Returns a warning for each former name whose rules a table has on top of rules of its own. */
  public static List<String> warnings(SourceConfig config, Origin origin) {
    TableName own = origin.table().tableName();
    List<String> warnings = new ArrayList<>();
    for (TableName former : origin.formerNames()) {
      Set<String> added = settingsAdded(config, former, own);
      if (!added.isEmpty()
          && !origin.table().ancestors().contains(former)
          && !settingsAdded(config, own, former).isEmpty()) {
        warnings.add(
            ("%1$s has the %3$s of %2$s on top of its own rules, because its rows were under that name. To end that, remove the"
                    + " item for %2$s or, if another table needs it, edit the %3$s of %1$s in any way. Then restart the job.")
                .formatted(own, former, String.join(" and ", added)));
      }
    }
    return warnings;
  }

  /** Returns the settings in which the rules for one name go beyond those for another. */
  private static Set<String> settingsAdded(SourceConfig config, TableName name, TableName other) {
    Set<Map.Entry<String, String>> values = values(config, name);
    values.removeAll(values(config, other));
    return values.stream().map(Map.Entry::getKey).collect(Collectors.toCollection(TreeSet::new));
  }

  private static Set<Map.Entry<String, String>> values(SourceConfig config, TableName name) {
    return Rule.of(config, List.of(name)).stream()
        .flatMap(rule -> rule.values().stream().map(value -> Map.entry(rule.setting(), value)))
        .collect(Collectors.toCollection(HashSet::new));
  }

  /**
   * Returns the settings that were added, changed or removed for a name, and not for the other too.
   */
  private Set<String> settingsEdited(TableName name, TableName other) {
    List<Digest> now = Rule.digests(config, List.of(name));
    return Stream.concat(
            now.stream().filter(rule -> !before.contains(rule)),
            before.stream().filter(rule -> !now.contains(rule)))
        .filter(rule -> rule.isFor(name) && !rule.isFor(other))
        .map(Digest::setting)
        .collect(Collectors.toSet());
  }
}
