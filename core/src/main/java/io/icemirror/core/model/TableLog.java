package io.icemirror.core.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.Operation.Changed;
import io.icemirror.core.model.Operation.Defined;
import io.icemirror.core.model.Operation.Emptied;
import io.icemirror.core.model.Operation.Ended;
import io.icemirror.core.model.Operation.Lost;
import io.icemirror.core.model.Operation.OnTable;
import io.icemirror.core.model.Operation.PartRemoved;
import io.icemirror.core.model.Operation.Reloads;
import io.icemirror.core.model.Operation.SnapshotDone;
import io.icemirror.core.model.Operation.SnapshotWanted;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The retained history of one table. Compaction and expiry keep it short, so everything else about
 * the table is derived from it.
 *
 * <p>A table consists of parts: its leaf partitions, or the one part 0. A part's contents are its
 * latest base (a snapshot, or emptiness) plus the changes after it.
 *
 * @param events in log order; never a description, a {@code Compacted} or an {@code Expired}
 * @param expiredThrough the history is complete for a reader that has applied this position
 * @param expiredTime when the last rows that have expired were logged; 0 if none have
 * @param dataVersion the number of bases so far
 * @param unfit the unfit values of each part since its base
 */
public record TableLog(
    int id,
    List<Event> events,
    long expiredThrough,
    long expiredTime,
    int dataVersion,
    Map<Long, Long> unfit,
    @Nullable JsonNode origin,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<Long, JsonNode> partOrigins) {
  /**
   * An operation with its entry's position and time. A compacted file has those of its last rows.
   *
   * @param dataVersion for a base, the version that it starts; else 0
   */
  public record Event(long position, long time, int dataVersion, OnTable operation) {
    public List<LogFile> files() {
      if (operation instanceof Changed changed) {
        return List.of(changed.file());
      }
      if (operation instanceof Reloads reloads) {
        return List.of(reloads.file());
      }
      return operation instanceof SnapshotDone done ? done.files() : List.of();
    }

    /** Returns the file, if this stands for a stretch in which its part's contents are unknown. */
    public Optional<LogFile> gap() {
      if (operation instanceof Lost lost) {
        return Optional.of(lost.file());
      }
      return operation instanceof Reloads reloads ? Optional.of(reloads.file()) : Optional.empty();
    }

    /** Returns the position of the first rows, which is earlier for a compacted file. */
    public long firstPosition() {
      long first =
          operation instanceof Changed changed
              ? changed.file().firstPosition()
              : gap().map(LogFile::firstPosition).orElse(0L);
      return first > 0 ? first : position;
    }

    /** Returns the one part that this is about; empty if it is about the whole table. */
    public OptionalLong part() {
      if (operation instanceof Changed changed) {
        return OptionalLong.of(changed.file().part());
      } else if (operation instanceof Emptied emptied) {
        return OptionalLong.of(emptied.part());
      } else if (operation instanceof SnapshotWanted wanted) {
        return OptionalLong.of(wanted.part());
      } else if (operation instanceof SnapshotDone done) {
        return OptionalLong.of(done.part());
      } else if (operation instanceof PartRemoved removed) {
        return OptionalLong.of(removed.part());
      }
      return gap().stream().mapToLong(LogFile::part).findAny();
    }
  }

  public TableLog {
    events = List.copyOf(events);
    unfit = Map.copyOf(unfit);
    partOrigins = Map.copyOf(partOrigins);
    origin = origin == null || origin.isNull() ? null : origin;
  }

  static TableLog empty(int id) {
    return new TableLog(id, List.of(), 0, 0, 0, Map.of(), null, Map.of());
  }

  public TableKind kind() {
    return TableKind.of(id);
  }

  /** Returns the table as of the newest entry. */
  public TableState current() {
    return at(Long.MAX_VALUE).orElseThrow();
  }

  /** Returns the table as of a position; empty before its first retained shape. */
  public Optional<TableState> at(long position) {
    TableShape shape = null;
    TableState.Life life = TableState.Life.MIRRORED;
    String refusal = null;
    SortedMap<Long, TableState.Part> parts = new TreeMap<>();
    for (Event event : events) {
      if (event.position() > position) {
        break;
      }
      OnTable operation = event.operation();
      if (operation instanceof Defined defined) {
        shape = defined.shape();
        life = defined.starts() ? TableState.Life.MIRRORED : life;
        refusal = defined.starts() ? null : refusal;
      } else if (operation instanceof Ended ended) {
        life = ended.dropped() ? TableState.Life.DROPPED : TableState.Life.REMOVED;
        refusal = ended.refusal();
      } else if (operation instanceof Emptied emptied) {
        parts.put(emptied.part(), TableState.Part.SETTLED);
      } else if (operation instanceof SnapshotDone done) {
        parts.put(done.part(), TableState.Part.SETTLED);
      } else if (operation instanceof PartRemoved removed) {
        parts.remove(removed.part());
      } else if (operation instanceof SnapshotWanted wanted) {
        TableState.Part before = parts.get(wanted.part());
        boolean valid = before != null && before.valid() && !wanted.invalid();
        parts.put(wanted.part(), new TableState.Part(valid, event.position(), wanted.reason()));
      }
    }
    return shape == null
        ? Optional.empty()
        : Optional.of(new TableState(id, shape, life, parts, refusal));
  }

  public long unfitValues() {
    return unfit.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns every file that the history refers to. */
  public List<LogFile> files() {
    return events.stream().flatMap(event -> event.files().stream()).toList();
  }

  /** Returns whether an expiry through this position would give anything up. */
  public boolean shrinksBy(long through) {
    TableDraft expired = new TableDraft(this);
    expired.expire(through);
    return endsBy(through) || !expired.finish().events.equals(events);
  }

  /** Returns whether the table was dropped, and nothing has happened to it after this position. */
  boolean endsBy(long position) {
    return events.get(events.size() - 1).position() <= position
        && current().life() == TableState.Life.DROPPED;
  }

  /** Returns the files that were lost from the retained history. */
  public List<Lost> losses() {
    return events.stream()
        .map(Event::operation)
        .filter(Lost.class::isInstance)
        .map(Lost.class::cast)
        .toList();
  }
}
