package io.icemirror.core.model;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the meta log's entries add up to. Immutable.
 *
 * @param id identifies this log to the source and the target
 * @param run the submission that holds the epoch; empty before the first
 * @param formerRuns the most recent submissions that lost it
 * @param source identifies the source, as the last restart found it; null before the first
 * @param witnessed the last entry that {@link Entry#needsWitness}
 * @param applyAskedAt the last position at which a marker asked for an apply
 * @param markers the positions of the most recent markers, by id, oldest first
 * @param lastTableId the highest id of a source table so far
 * @param garbage files that left the history and are not deleted yet
 * @param cursors by the source's key, each stored as a field of the state itself
 */
public record LogState(
    String id,
    String mirror,
    long position,
    long epoch,
    String run,
    List<String> formerRuns,
    long endLsn,
    long commitTime,
    @Nullable JsonNode source,
    Witnessed witnessed,
    long applyAskedAt,
    Map<String, Long> markers,
    int lastTableId,
    SortedMap<Integer, TableLog> tables,
    List<Garbage> garbage,
    @JsonAnySetter Map<String, Cursor> cursors) {
  private static final int REMEMBERED = 256;

  /** An entry's position and end, and the position of the restart before it. */
  public record Witnessed(long restart, long position, long endLsn) {}

  /** A file that readers of positions from {@code addedAt} to before {@code removedAt} refer to. */
  public record Garbage(int table, String path, long addedAt, long removedAt, long time) {}

  public LogState {
    source = source == null || source.isNull() ? null : source;
  }

  public static LogState empty(String id, String mirror) {
    return new LogState(
        id,
        mirror,
        0,
        0,
        "",
        List.of(),
        0,
        0,
        null,
        new Witnessed(0, 0, 0),
        0,
        Map.of(),
        0,
        new TreeMap<>(),
        List.of(),
        Map.of());
  }

  @JsonAnyGetter
  @Override
  public Map<String, Cursor> cursors() {
    return cursors;
  }

  /** Returns an entry that could follow this state, with the stream where it is. */
  public Entry next(long time, List<Operation> operations) {
    return next(time, endLsn, commitTime, operations);
  }

  /** Returns an entry that could follow this state. It opens a new epoch if it takes one. */
  public Entry next(long time, long newEndLsn, long newCommitTime, List<Operation> operations) {
    boolean takes = operations.stream().anyMatch(Operation.EpochTaken.class::isInstance);
    return new Entry(
        position + 1, takes ? epoch + 1 : epoch, time, newEndLsn, newCommitTime, operations);
  }

  /** Returns whether a later run has taken over from the given one. */
  public boolean supersedes(String otherRun) {
    return formerRuns.contains(otherRun);
  }

  /** Returns the tables of one kind, by id. */
  public List<TableLog> tablesOf(TableKind kind) {
    return tables.values().stream().filter(table -> table.kind() == kind).toList();
  }

  public TableLog table(int tableId) {
    return Objects.requireNonNull(tables.get(tableId), () -> "The log has no table " + tableId);
  }

  /** Returns the source's tables that are neither dropped nor removed. */
  public List<TableState> mirroredTables() {
    return tables.values().stream()
        .filter(log -> log.kind() == TableKind.MIRRORED)
        .map(TableLog::current)
        .filter(TableState::mirrored)
        .toList();
  }

  /** Returns the source's tables that are selected, but cannot be followed whole. */
  public List<TableState> refusedTables() {
    return tables.values().stream()
        .map(TableLog::current)
        .filter(table -> table.refusal() != null)
        .toList();
  }

  /** Returns the state after the next entry. */
  public LogState after(Entry entry) {
    if (entry.position() != position + 1 || entry.epoch() < epoch) {
      throw new IllegalStateException(
          "Entry %d of epoch %d cannot follow entry %d of epoch %d"
              .formatted(entry.position(), entry.epoch(), position, epoch));
    }
    String newRun = run;
    List<String> former = new ArrayList<>(formerRuns);
    JsonNode newSource = source;
    long restart = witnessed.restart();
    long asked = applyAskedAt;
    Map<String, Long> marks = new LinkedHashMap<>(markers);
    int lastId = lastTableId;
    SortedMap<Integer, TableLog> logs = new TreeMap<>(tables);
    List<Garbage> waste = new ArrayList<>(garbage);
    Map<String, Cursor> newCursors = new TreeMap<>(cursors);
    SortedMap<Integer, TableDraft> drafts = new TreeMap<>();
    for (Operation operation : entry.operations()) {
      if (operation instanceof Operation.OnTable onTable) {
        lastId =
            TableKind.of(onTable.table()) == TableKind.APPENDED
                ? lastId
                : Math.max(lastId, onTable.table());
        drafts.computeIfAbsent(onTable.table(), table -> draft(onTable)).add(entry, onTable);
      } else if (operation instanceof Operation.EpochTaken taken) {
        if (!newRun.isEmpty() && !newRun.equals(taken.run())) {
          former.add(newRun);
        }
        newRun = taken.run();
      } else if (operation instanceof Operation.Restarted restarted) {
        newSource = restarted.source();
        restart = entry.position();
      } else if (operation instanceof Operation.Marked marked) {
        marks.putIfAbsent(marked.id(), entry.position());
        asked = marked.apply() ? entry.position() : asked;
      } else if (operation instanceof Operation.Loaded loaded) {
        loaded.cursors().forEach((key, next) -> advance(newCursors, key, next));
        asked = loaded.apply() ? entry.position() : asked;
      } else if (operation instanceof Operation.Collected collected) {
        Set<String> deleted = new HashSet<>(collected.paths());
        waste.removeIf(file -> deleted.contains(file.path()));
      } else {
        throw new IllegalStateException("Unhandled operation " + operation);
      }
    }
    drafts.forEach(
        (table, draft) -> {
          logs.put(table, draft.finish());
          waste.addAll(draft.garbage(entry));
        });
    for (Operation operation : entry.operations()) {
      if (operation instanceof Operation.Expired expired) {
        logs.computeIfPresent(
            expired.table(), (table, log) -> log.endsBy(expired.through()) ? null : log);
      }
    }
    while (marks.size() > REMEMBERED) {
      marks.remove(marks.keySet().iterator().next());
    }
    return new LogState(
        id,
        mirror,
        entry.position(),
        entry.epoch(),
        newRun,
        List.copyOf(former.subList(Math.max(0, former.size() - REMEMBERED), former.size())),
        entry.endLsn(),
        entry.commitTime(),
        newSource,
        entry.needsWitness() ? new Witnessed(restart, entry.position(), entry.endLsn()) : witnessed,
        asked,
        Collections.unmodifiableMap(marks),
        lastId,
        Collections.unmodifiableSortedMap(logs),
        Collections.unmodifiableList(waste),
        Collections.unmodifiableMap(newCursors));
  }

  private static void advance(Map<String, Cursor> cursors, String key, Cursor next) {
    Cursor before = cursors.put(key, next);
    long sequence = before == null ? 0 : before.sequence();
    if (next.sequence() != sequence + 1) {
      throw new IllegalStateException(
          "Version %d of the cursor %s cannot follow version %d"
              .formatted(next.sequence(), key, sequence));
    }
  }

  private TableDraft draft(Operation.OnTable first) {
    TableLog before = tables.get(first.table());
    if (before == null && !(first instanceof Operation.Defined)) {
      throw new IllegalStateException(
          "Table %d is not defined: %s".formatted(first.table(), first));
    }
    return new TableDraft(before == null ? TableLog.empty(first.table()) : before);
  }
}
