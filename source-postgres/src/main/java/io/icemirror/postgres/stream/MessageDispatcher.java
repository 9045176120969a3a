package io.icemirror.postgres.stream;

import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.schema.Filters;
import io.icemirror.postgres.schema.SchemaTracker;
import io.icemirror.postgres.schema.Tracked;
import io.icemirror.postgres.values.PgType;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each message of the stream to the block cutter or the schema tracker. */
final class MessageDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(MessageDispatcher.class);
  private static final int NOTICE_FIELD = 1;

  private final InstalledNames names;
  private final SourceConfig config;
  private final CatalogSession types;
  private final TableName notices;
  private final SchemaTracker tracker;
  private final BlockCutter cutter;
  private final CatalogWatcher watcher;
  private final Map<Long, Messages.Relation> relations = new HashMap<>();

  /** Empty for a relation that is not mirrored, or is given up for the open transaction. */
  private final Map<Long, Optional<Route>> routes = new HashMap<>();

  private final SnapshotRequests requests = new SnapshotRequests();

  private long noticesOid = -1;
  private long lastOid = -1;
  private @Nullable Route lastRoute;
  private boolean schemaTouched;

  /**
   * The notice that has just been inserted. Ours are deleted at once; any other row is a
   * stranger's.
   */
  private @Nullable String inserted;

  MessageDispatcher(
      StreamSettings settings,
      Sessions sessions,
      SchemaTracker tracker,
      BlockCutter cutter,
      CatalogWatcher watcher) {
    this.names = settings.names();
    this.config = settings.source();
    this.types = new CatalogSession(sessions, "types");
    this.notices = new TableName(names.common(), "notices");
    this.tracker = tracker;
    this.cutter = cutter;
    this.watcher = watcher;
  }

  void accept(byte[] message) throws SQLException, InterruptedException {
    byte kind = message[Messages.BODY];
    switch (kind) {
      case 'I', 'U', 'D' -> row(kind, message);
      case 'B' -> {
        tracker.beginTransaction(Messages.commitLsnOfBegin(message));
        cutter.begin(message);
      }
      case 'C' -> commit(message);
      case 'R' -> relation(Messages.relation(message));
      case 'T' -> truncate(Messages.truncated(message));
      case 'O', 'Y' -> {} // An origin's name and a type's name tell us nothing.
      default ->
          throw new IllegalStateException("Postgres sent a message of unknown kind " + (char) kind);
    }
  }

  private void row(byte kind, byte[] message) throws SQLException, InterruptedException {
    long oid = Messages.relationOf(message);
    if (oid == noticesOid) {
      String text = inserted;
      inserted = kind == 'I' ? Messages.inserted(message, NOTICE_FIELD) : null;
      if (kind == 'D' && text != null) {
        notice(text);
      }
      return;
    }
    row(message, List.of());
  }

  /** Takes a row that has all its route's columns, and passes its filter. */
  void row(byte[] message, List<byte[]> outside) throws SQLException, InterruptedException {
    Route route = routeFor(Messages.relationOf(message));
    if (route == null || !admits(route, message)) {
      return;
    }
    Route wide = widenedFor(route, message, outside);
    if (outside.isEmpty()) {
      cutter.row(wide, message);
    } else {
      cutter.largeRow(wide.layout(), new RowRewriter.Row(message, outside));
    }
  }

  /**
   * Returns the route by which a row goes, after widening the columns that cannot hold its values.
   */
  private Route widenedFor(Route route, byte[] message, List<byte[]> outside)
      throws SQLException, InterruptedException {
    if (!route.gauge().isExceededBy(message, Messages.ROW_HEAD, outside)) {
      return route;
    }
    tracker.widen(route.table(), route.gauge().needs());
    forgetOutdatedRoutes();
    return Objects.requireNonNull(routeFor(route.relation().oid()));
  }

  /** Only the routes of tables that are as they were still hold. */
  private void forgetOutdatedRoutes() {
    routes
        .values()
        .removeIf(route -> route.filter(found -> tracker.isCurrent(found.table())).isEmpty());
    lastOid = -1;
  }

  TargetLimits limits() {
    return tracker.limits();
  }

  boolean isNotice(long relation) {
    return relation == noticesOid;
  }

  /** Returns whether {@link #routeFor} has its answer already, and for later transactions too. */
  boolean isRouted(long oid) {
    Optional<Route> route = routes.get(oid);
    return route != null && (route.isPresent() || !requests.leaves().contains(oid));
  }

  /** Returns where a relation's rows go; null if they are passed over. */
  @Nullable Route routeFor(long oid) throws SQLException, InterruptedException {
    if (oid != lastOid) {
      lastRoute = routeOf(oid).orElse(null);
      lastOid = oid;
      placeOperations();
    }
    return lastRoute;
  }

  /** Returns whether a row message can be followed. If not, it asks for a snapshot. */
  private boolean admits(Route route, byte[] message) {
    byte kind = message[Messages.BODY];
    if (kind != 'I') {
      tracker.noteDelete(route.table());
    }
    if (kind != 'I' && !route.identifiesRows()) {
      giveUp(route, "an update or delete did not say which row it changed");
      return false;
    } else if (kind == 'U'
        && !route.relation().fullIdentity()
        && Messages.movesUnchangedValues(message, route.relation())) {
      giveUp(route, "an update changed a row's key and left out a large value");
      return false;
    }
    return true;
  }

  /** Refuses a table for one of its rows. */
  void refuse(Route route, String reason) throws SQLException, InterruptedException {
    tracker.refuse(route.table(), reason);
    route.table().table().leaves().forEach(leaf -> forget(leaf.oid()));
    schemaTouched = true;
    placeOperations();
  }

  /**
   * Asks for snapshots of tables, by OID, and for a look at the catalog, since something was
   * missed.
   */
  void distrust(LongPredicate which, String reason) throws SQLException, InterruptedException {
    tracker.distrust(which, reason);
    watcher.look();
    placeOperations();
  }

  private Optional<Route> routeOf(long oid) throws SQLException {
    Optional<Route> route = routes.get(oid);
    if (route == null) {
      route = findRoute(oid);
      routes.put(oid, route);
    }
    return route;
  }

  private Optional<Route> findRoute(long oid) throws SQLException {
    Messages.Relation relation = Objects.requireNonNull(relations.get(oid));
    schemaTouched = true;
    if (tracker.isBeingFilled(oid, relation.name())) {
      columnsOf(relation).ifPresent(columns -> tracker.beginFilling(oid, relation.name(), columns));
    }
    Tracked table = tracker.receiverOf(oid, relation.name()).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    Optional<Route> route =
        Route.of(relation, table, tracker.limits(), Filters.of(config, table.origin()));
    if (route.isEmpty()) {
      requests.giveUp(oid, "its rows do not have the columns last described");
    }
    return route;
  }

  /**
   * Returns the columns of a table that is being made; empty if one of their types is gone by now.
   */
  private Optional<List<Attribute>> columnsOf(Messages.Relation relation) throws SQLException {
    List<Messages.Field> fields = relation.fields();
    long[] oids = fields.stream().mapToLong(Messages.Field::type).toArray();
    int[] typmods = fields.stream().mapToInt(Messages.Field::typmod).toArray();
    Optional<List<PgType>> resolved;
    try {
      resolved = new SourceCatalog(types.get(), names).resolve(oids, typmods);
    } catch (SQLException idleAndEnded) {
      types.release();
      resolved = new SourceCatalog(types.get(), names).resolve(oids, typmods);
    }
    return resolved.map(
        found ->
            IntStream.range(0, fields.size())
                .mapToObj(
                    i ->
                        Attribute.seen(
                            i + 1, fields.get(i).name(), oids[i], typmods[i], found.get(i)))
                .toList());
  }

  /** Has a snapshot supersede a relation's rows in the open transaction. */
  void giveUp(Route route, String reason) {
    requests.giveUp(route.relation().oid(), reason);
  }

  private void placeRequests() throws SQLException, InterruptedException {
    Map<Long, String> due = requests.due(cutter.blocks());
    if (!due.isEmpty()) {
      due.forEach(tracker::invalidate);
      placeOperations();
      requests.placedAfter(cutter.blocks());
    }
  }

  private void relation(Messages.Relation relation) {
    if (relation.name().equals(notices)) {
      noticesOid = relation.oid();
    } else if (!relation.equals(relations.put(relation.oid(), relation))) {
      forget(relation.oid());
    }
  }

  private void truncate(List<Long> leaves) throws SQLException, InterruptedException {
    for (long leaf : leaves) {
      tracker.truncate(leaf);
      // The part is valid again, so a later row that cannot be read must ask for a snapshot anew.
      forget(leaf);
      requests.truncate(leaf);
    }
    placeOperations();
  }

  private void forget(long relation) {
    routes.remove(relation);
    lastOid = -1;
  }

  private void notice(String text) throws SQLException, InterruptedException {
    Notice notice;
    try {
      notice = Objects.requireNonNull(Json.read(text, Notice.class));
    } catch (UncheckedIOException | NullPointerException e) {
      LOG.warn("Passed over a row of {} that is not a notice", notices);
      watcher.look();
      return;
    }
    Notice.Marker marker = notice.marker();
    if (marker == null) {
      // The notice may end a table, which must not stay in the target with half a transaction.
      placeRequests();
      tracker.accept(notice);
      schemaTouched = true;
      forgetOutdatedRoutes();
      notice.dropped().forEach(relations::remove);
      placeOperations();
    } else if (marker.checked()) {
      cutter.mark(new Operation.Marked(marker.id(), false));
    } else {
      watcher.lookThenSend(new Notice.Marker(marker.id(), true));
    }
  }

  private void placeOperations() throws SQLException, InterruptedException {
    if (tracker.hasOperations()) {
      cutter.place(tracker.drain());
    }
  }

  private void commit(byte[] message) throws SQLException, InterruptedException {
    inserted = null;
    if (schemaTouched) {
      tracker.endTransaction();
      placeOperations();
    }
    boolean gaveUp = !requests.leaves().isEmpty();
    if (gaveUp) {
      placeRequests();
    }
    cutter.commit(Messages.endOfCommit(message), Messages.timeOfCommit(message));
    if (gaveUp) {
      // A snapshot may come between this transaction and the next, whose rows must then ask again.
      requests.leaves().forEach(this::forget);
      requests.endTransaction();
      watcher.look();
    }
    if (schemaTouched) {
      schemaTouched = false;
      watcher.know(tracker.tables());
      if (tracker.takeLookWanted()) {
        watcher.look();
      }
    }
  }
}
