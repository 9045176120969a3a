package io.icemirror.postgres.stream;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableState;
import io.icemirror.core.runtime.Loop;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.schema.SchemaTracker.Known;
import io.icemirror.postgres.spelling.SpelledTable;
import io.icemirror.postgres.spelling.SpellingAudit;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Runs the {@link SpellingAudit} on a thread of its own, because it may read large tables. It takes
 * a connection only while some table has columns for it.
 */
final class SpellingWatcher {
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration LONGEST_REST = Duration.ofMinutes(5);

  /** Under steady DDL, reading tables takes at most one part in this many of the time. */
  private static final int REST_PER_WORK = 20;

  /**
   * The tables to audit, out of those that were known, and the ids that the stream saw drops for.
   */
  private record Subjects(List<Known> known, List<SpelledTable> tables, Set<Integer> sawDrop) {}

  private final InstalledNames names;
  private final Lake lake;
  private final SpellingAudit audit;
  private final CatalogSession session;
  private final Loop loop;
  private final Set<Notice.Marker> markers = ConcurrentHashMap.newKeySet();
  private volatile Subjects subjects = new Subjects(List.of(), List.of(), new HashSet<>());

  SpellingWatcher(InstalledNames names, Sessions sessions, Lake lake, SpellingAudit audit) {
    this.names = names;
    this.lake = lake;
    this.audit = audit;
    session = new CatalogSession(sessions, "names");
    loop = new Loop("watcher of names in values", INTERVAL, lake::status, this::round);
  }

  Loop loop() {
    return loop;
  }

  /** Takes the known tables, and sends markers once their values have been checked. */
  @SuppressWarnings("ReferenceEquality")
  void follow(Connection connection, List<Known> known, Collection<Notice.Marker> due)
      throws SQLException {
    if (known != subjects.known()) {
      subjects =
          new Subjects(
              known,
              SpelledTable.among(known.stream().map(Known::table).toList(), connection),
              known.stream()
                  .filter(Known::sawDrop)
                  .map(each -> each.table().id())
                  .collect(Collectors.toCollection(HashSet::new)));
    }
    if (subjects.tables().isEmpty()) {
      send(connection, due);
    } else if (markers.addAll(due)) {
      loop.wake();
    }
  }

  private Duration round() {
    List<Notice.Marker> due = List.copyOf(markers);
    Subjects now = subjects;
    if (now.tables().isEmpty() && due.isEmpty()) {
      session.release();
      return INTERVAL;
    }
    try {
      Connection connection = session.get();
      LogState log = lake.metaLog().refresh();
      Set<Integer> copying =
          log.mirroredTables().stream()
              .filter(table -> due.isEmpty() && table.awaitsSnapshot())
              .map(TableState::id)
              .collect(Collectors.toSet());
      long start = lake.clock().nanos();
      audit.run(connection, now.tables(), copying::contains, now.sawDrop(), !due.isEmpty());
      Duration rest = lake.clock().since(start).multipliedBy(REST_PER_WORK);
      send(connection, due);
      due.forEach(markers::remove);
      return Collections.min(List.of(LONGEST_REST, INTERVAL.plus(rest)));
    } catch (SQLException e) {
      throw PostgresConnector.explain("look for renamed objects that values name", e);
    }
  }

  private void send(Connection connection, Collection<Notice.Marker> due) throws SQLException {
    for (Notice.Marker marker : due) {
      new SourceCatalog(connection, names).announce(Notice.of(marker));
    }
  }
}
