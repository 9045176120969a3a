package io.icemirror.postgres.schema;

import io.icemirror.core.model.SchemaChange.Kind;
import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.config.SourceConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Brings the log's tables into line with the configuration and the source when a job starts. */
final class Reconfiguration {
  /** Former names that a table lets go of once the stream has given it its present one. */
  private record Release(int table, TableName presentName, List<TableName> names) {}

  private final SourceConfig config;
  private final Map<Long, TableName> presentNames;
  private final TableRegister register;
  private final Admission admission;
  private final Doubts doubts;
  private final List<Release> releases = new ArrayList<>();

  Reconfiguration(
      SourceConfig config,
      Map<Long, TableName> presentNames,
      TableRegister register,
      Admission admission,
      Doubts doubts) {
    this.config = config;
    this.presentNames = presentNames;
    this.register = register;
    this.admission = admission;
    this.doubts = doubts;
  }

  /** See {@link SchemaTracker#reconfigure}. */
  void resume() {
    register.moveToMappedSchemas();
    planReleases(presentNames);
    for (Tracked known : register.selected()) {
      if (config.selects(known.table().tableName())) {
        applyRules(known.id());
      } else {
        register.end(known, false);
      }
    }
  }

  /** See {@link SchemaTracker#restart}. */
  void restart(List<Description> found, boolean sameDatabase, String reason) {
    register.moveToMappedSchemas();
    // The tables of another database are matched by name.
    planReleases(sameDatabase ? presentNames : loggedNames());
    RestartMatch restart =
        RestartMatch.match(
            register.all(), found.stream().map(Description::table).toList(), sameDatabase);
    for (Tracked gone : restart.unmatched()) {
      if (gone.selected()) {
        register.end(gone, sameDatabase && config.selects(gone.shape().source()));
      }
      if (!sameDatabase) {
        register.forgetOid(gone.id());
      }
    }
    for (Description told : found) {
      Tracked known = restart.matches().get(told.table().oid());
      if (!admission.refuses(known, told, told.table(), true)) {
        register.invalidate(
            register.start(known, told.table(), List.of(), Kind.TABLE_ADDED), reason);
      }
    }
    releaseFormerNames();
  }

  private Map<Long, TableName> loggedNames() {
    Map<Long, TableName> names = new HashMap<>();
    register.selected().forEach(known -> names.put(known.table().oid(), known.table().tableName()));
    return names;
  }

  private void planReleases(Map<Long, TableName> present) {
    List<Tracked> selected = register.selected();
    CarriedRules carried =
        new CarriedRules(config, selected.stream().map(Tracked::origin).toList(), present);
    for (Tracked known : selected) {
      Origin origin = known.origin();
      List<TableName> names = carried.released(origin);
      TableName presentName = carried.presentName(origin);
      if (presentName.equals(origin.table().tableName())) {
        if (!names.isEmpty()) {
          register.remember(known, origin.forgetting(names));
        }
        continue;
      }
      // The file may be written for a rename that is still in the backlog. The rows before that
      // rename must meet the rules which are meant for them, too.
      if (!Rule.of(config, List.of(presentName)).isEmpty()) {
        register.remember(known, origin.formerly(presentName));
      }
      if (!names.isEmpty()) {
        releases.add(new Release(known.id(), presentName, names));
      }
    }
  }

  /** Lets go of the former names that waited for a rename which has come by now. */
  void releaseFormerNames() {
    for (Release release : List.copyOf(releases)) {
      Tracked known = register.withId(release.table()).orElse(null);
      if (known != null && known.table().tableName().equals(release.presentName())) {
        releases.remove(release);
        register.remember(known, known.origin().forgetting(release.names()));
        applyRules(known.id());
        admission.reconsider(known.table().oid());
        doubts.wantLook();
      }
    }
  }

  /** A refused table is judged by its next description instead. */
  private void applyRules(int id) {
    Tracked known = register.withId(id).orElseThrow();
    SourceTable table = known.table();
    if (known.mirrored()
        && !admission.refuses(known, Description.found(table, List.of(), null), table, false)) {
      register.record(known, table, List.of());
    }
  }
}
