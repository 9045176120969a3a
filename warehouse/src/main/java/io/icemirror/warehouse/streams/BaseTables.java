package io.icemirror.warehouse.streams;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.TargetState;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.catalog.SearchPath;
import io.icemirror.sql.error.SqlError;
import io.icemirror.warehouse.catalog.Relation;
import io.icemirror.warehouse.catalog.RelationLookup;
import io.icemirror.warehouse.delta.ChangeQuery;
import io.icemirror.warehouse.delta.HistoryGoneException;
import io.icemirror.warehouse.delta.LogPoint;
import io.icemirror.warehouse.delta.MirrorAccess;
import io.icemirror.warehouse.delta.MirroredTable;
import io.icemirror.warehouse.delta.OrdinaryTable;
import io.icemirror.warehouse.delta.TableChanges;
import io.icemirror.warehouse.streams.StoredStream.Mode;
import io.icemirror.warehouse.streams.StoredStream.TableOffset;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out the offsets and the changes of the tables behind streams, for one statement. The log is
 * opened only if a table needs it.
 */
final class BaseTables {
  private final DuckDbConnection db;
  private final MirrorAccess mirror;
  private final StreamStore store;
  private final TargetState target;
  private final Map<Integer, MirroredTable> opened = new HashMap<>();
  private @Nullable LogState log;

  BaseTables(DuckDbConnection db, MirrorAccess mirror) {
    this.db = db;
    this.mirror = mirror;
    this.store = new StreamStore(db);
    this.target = mirror.state();
  }

  Optional<AppliedTable> mirrored(TableName name) {
    return target.tables().values().stream()
        .filter(
            table -> table.kind() == TableKind.MIRRORED && SearchPath.sameName(table.name(), name))
        .findFirst();
  }

  /**
   * Returns a table's offset at a moment, or now. If the moment is another stream's offset, the
   * result names that stream's kept copy, which the caller may read and must not change.
   */
  TableOffset offsetAt(TableName name, @Nullable PastMoment moment) {
    Optional<AppliedTable> mirrored = mirrored(name);
    if (moment instanceof PastMoment.AtStream offset) {
      StoredStream stream = offset.stream().stream();
      requireFresh(offset.stream());
      Optional<TableOffset> same =
          stream.marks().stream().filter(mark -> isOffsetIn(mark, name)).findFirst();
      if (same.isPresent()) {
        return same.get();
      }
      return offsetAt(name, new PastMoment.Time(offset.time()));
    }
    if (mirrored.isPresent()) {
      MirroredTable table = open(mirrored.get());
      LogPoint point = moment instanceof PastMoment.Time at ? table.at(at.time()) : table.now();
      return new TableOffset(name, mirrored.get().id(), point, 0);
    }
    if (moment != null) {
      throw new HistoryGoneException(
          name + " is not a mirrored table, and has a past only at the offsets of its own streams");
    }
    return new TableOffset(name, 0, LogPoint.at(0), 0);
  }

  /** Returns the first offset of a new stream, and keeps a copy of the table if it needs one. */
  TableOffset start(TableName name, Mode mode, @Nullable PastMoment moment) {
    TableOffset mark = offsetAt(name, moment);
    if (mark.mirrored()) {
      return mark;
    }
    if (moment != null) {
      requireCopyFor(mark, mode);
      long copy = mark.copy() == 0 ? 0 : store.keepCopy(store.copy(mark.copy()));
      return new TableOffset(name, mode == Mode.DEFAULT ? 0 : mark.table(), mark.point(), copy);
    }
    Optional<AppliedTable> piped =
        mode == Mode.DEFAULT || OrdinaryTable.hasDefaults(db, name)
            ? Optional.empty()
            : piped(name);
    long copy =
        mode == Mode.INSERT_ONLY && piped.isPresent() ? 0 : store.keepCopy(db.qualified(name));
    return piped
        .map(table -> new TableOffset(name, table.id(), LogPoint.at(table.position()), copy))
        .orElse(new TableOffset(name, 0, LogPoint.at(0), copy));
  }

  /** Fails if the offset has no kept copy of its table, and the mode needs deleted rows too. */
  void requireCopyFor(TableOffset mark, Mode mode) {
    if (!mark.mirrored() && mark.copy() == 0 && mode == Mode.DEFAULT) {
      throw new HistoryGoneException("an INSERT_ONLY stream keeps no old rows of " + mark.name());
    }
  }

  /** Returns a table's changes from an offset to a moment, or to now. */
  TableChanges changes(TableOffset from, @Nullable PastMoment end) {
    if (from.mirrored()) {
      AppliedTable table = applied(from);
      LogPoint to = offsetAt(table.name(), end).point();
      if (to.position() < from.point().position()) {
        throw SqlError.INVALID_ARGUMENT.because("END is earlier than AT.");
      }
      return open(table).between(from.point(), to);
    }
    if (end != null) {
      throw new HistoryGoneException(from.name() + " is not a mirrored table, as END needs");
    }
    OrdinaryTable.Loads loads =
        from.table() == 0
            ? null
            : new OrdinaryTable.Loads(mirror, log(), applied(from), from.point().position());
    return new OrdinaryTable(
        db, from.name(), from.copy() == 0 ? null : store.copy(from.copy()), loads);
  }

  /** Returns an offset moved to now. */
  TableOffset advanced(TableOffset mark) {
    if (mark.table() == 0) {
      return mark;
    }
    AppliedTable table = applied(mark);
    return new TableOffset(table.name(), mark.table(), LogPoint.at(table.position()), mark.copy());
  }

  /** Returns the position after which the log must be kept for these offsets. */
  long held(List<TableOffset> marks) {
    return marks.stream()
        .filter(mark -> mark.table() != 0)
        .mapToLong(mark -> MirroredTable.heldFor(log(), target, mark.table(), mark.point()))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Returns the name that a stream's table or view has now. */
  TableName sourceOf(StoredStream stream) {
    AppliedTable table =
        stream.onView() ? null : target.tables().get(stream.marks().get(0).table());
    return table == null ? stream.source() : table.name();
  }

  /** Returns the query for a stream's changes, or fails if the stream is stale. */
  ChangeQuery plan(StreamStore.NamedStream named) {
    StoredStream stream = named.stream();
    requireFresh(named);
    for (TableOffset mark : stream.marks()) {
      if (mark.table() != 0) {
        MirroredTable.requireHistory(log(), applied(mark), mark.point().position());
      }
    }
    TableName source = sourceOf(stream);
    Relation relation =
        new RelationLookup(db)
            .find(source)
            .filter(found -> found.isView() == stream.onView())
            .orElseThrow(() -> new HistoryGoneException(source + " was dropped"));
    ChangeQuery plan = new ChangeQuery(db, relation);
    if (!plan.fingerprint().equals(stream.fingerprint())
        || plan.tables().size() != stream.marks().size()) {
      throw new HistoryGoneException("view " + source + ", or one that it reads, was redefined");
    }
    for (int i = 0; i < plan.tables().size(); i++) {
      if (!isOffsetIn(stream.marks().get(i), plan.tables().get(i))) {
        throw new HistoryGoneException(plan.tables().get(i) + " is now another table");
      }
    }
    return plan;
  }

  private void requireFresh(StreamStore.NamedStream named) {
    Optional<Instant> limit = StreamTracking.staleAfter(named.stream(), mirror);
    if (limit.isPresent() && !mirror.clock().instant().isBefore(limit.get())) {
      throw new HistoryGoneException(
          "stream %s was not consumed by %s (target.stream-retention)"
              .formatted(named.name(), limit.get()));
    }
  }

  private boolean isOffsetIn(TableOffset mark, TableName name) {
    return mirrored(name)
        .map(table -> table.id() == mark.table())
        .orElse(!mark.mirrored() && SearchPath.sameName(mark.name(), name));
  }

  private Optional<AppliedTable> piped(TableName name) {
    // A target that no job has claimed may have no log yet.
    return target.epoch() == 0
        ? Optional.empty()
        : log().tables().values().stream()
            .filter(
                table ->
                    table.kind() == TableKind.APPENDED
                        && SearchPath.sameName(table.current().shape().target(), name))
            .max(Comparator.comparing(TableLog::id))
            .map(this::loaded);
  }

  /** The target has a record of a pipe's table only from its first rows on. */
  private AppliedTable loaded(TableLog piped) {
    return Objects.requireNonNullElseGet(
        target.tables().get(piped.id()), () -> OrdinaryTable.beforeFirstLoad(log(), piped));
  }

  private AppliedTable applied(TableOffset mark) {
    if (TableKind.of(mark.table()) == TableKind.APPENDED
        && log().tables().containsKey(mark.table())) {
      return loaded(log().table(mark.table()));
    }
    AppliedTable table = target.tables().get(mark.table());
    if (table == null) {
      throw new HistoryGoneException(mark.name() + " was dropped or is no longer mirrored");
    }
    return table;
  }

  private MirroredTable open(AppliedTable table) {
    return opened.computeIfAbsent(table.id(), id -> new MirroredTable(db, mirror, log(), table));
  }

  private LogState log() {
    if (log == null) {
      log = mirror.log();
    }
    return log;
  }
}
