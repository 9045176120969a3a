package io.icemirror.core.model;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonSubTypes.Type;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One thing that an {@link Entry} records. The names below are part of the log's format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @Type(value = Operation.EpochTaken.class, name = "epoch"),
  @Type(value = Operation.Restarted.class, name = "restart"),
  @Type(value = Operation.Marked.class, name = "marker"),
  @Type(value = Operation.Collected.class, name = "collected"),
  @Type(value = Operation.Loaded.class, name = "files_loaded"),
  @Type(value = Operation.Defined.class, name = "shape"),
  @Type(value = Operation.Described.class, name = "origin"),
  @Type(value = Operation.PartDescribed.class, name = "part_origin"),
  @Type(value = Operation.Ended.class, name = "end"),
  @Type(value = Operation.Changed.class, name = "changes"),
  @Type(value = Operation.Emptied.class, name = "truncate"),
  @Type(value = Operation.PartRemoved.class, name = "part_removed"),
  @Type(value = Operation.SnapshotWanted.class, name = "snapshot_wanted"),
  @Type(value = Operation.SnapshotDone.class, name = "snapshot_done"),
  @Type(value = Operation.Compacted.class, name = "compaction"),
  @Type(value = Operation.Reloads.class, name = "reloads"),
  @Type(value = Operation.Lost.class, name = "lost"),
  @Type(value = Operation.Expired.class, name = "expiry")
})
public sealed interface Operation {
  /** An operation on the table with this id. Ids are the log's own, and outlive a source's OIDs. */
  sealed interface OnTable extends Operation {
    int table();
  }

  /** A job became the one writer. {@code run} names the submission, and survives its restarts. */
  record EpochTaken(String run) implements Operation {}

  /** The stream starts anew; LSNs from before this entry cannot be compared with later ones. */
  record Restarted(String reason, JsonNode source) implements Operation {}

  /** A command's marker or request has reached the log. {@code apply} asks for an apply. */
  record Marked(String id, boolean apply) implements Operation {}

  /** These files, which were {@link LogState#garbage}, have been deleted. */
  record Collected(List<String> paths) implements Operation {}

  /**
   * Sources have these cursors from here on. The rows that they cover are in the same entry.
   *
   * @param cursors by the source's key, each stored as a field of the operation itself
   * @param apply asks for an apply
   */
  record Loaded(Map<String, Cursor> cursors, boolean apply) implements Operation {
    @JsonCreator
    public Loaded(@JsonAnySetter Map<String, Cursor> cursors, boolean apply) {
      this.cursors = Collections.unmodifiableMap(new TreeMap<>(cursors));
      this.apply = apply;
    }

    @JsonAnyGetter
    @Override
    public Map<String, Cursor> cursors() {
      return cursors;
    }
  }

  /** The table has this shape from here on. It brings back a table that had been removed. */
  record Defined(int table, List<SchemaChange> changes, TableShape shape) implements OnTable {
    /** Returns whether this starts the mirroring of the table, rather than changes its shape. */
    public boolean starts() {
      return changes.stream()
          .map(SchemaChange::kind)
          .anyMatch(
              kind ->
                  kind == SchemaChange.Kind.TABLE_ADDED || kind == SchemaChange.Kind.TABLE_CREATED);
    }
  }

  /** What the source connector must remember about the table. Only it reads this. */
  record Described(int table, JsonNode origin) implements OnTable {}

  /** What the source connector must remember about one part, until that part is removed. */
  record PartDescribed(int table, long part, JsonNode origin) implements OnTable {}

  /**
   * The source table was dropped or, if not, is no longer mirrored.
   *
   * @param refusal why a table that is still selected cannot be followed, and the remedy
   */
  record Ended(int table, boolean dropped, @Nullable String refusal) implements OnTable {
    public static Ended of(int table, boolean dropped) {
      return new Ended(table, dropped, null);
    }

    public static Ended refused(int table, String refusal) {
      return new Ended(table, false, refusal);
    }
  }

  /** A file of I and D rows. Every row is later than all earlier operations on its part. */
  record Changed(int table, LogFile file) implements OnTable {}

  /** The part is empty at this point: it was just created, or else truncated. */
  record Emptied(int table, long part, boolean created) implements OnTable {}

  /** A partition was dropped or detached, and its rows leave the table. */
  record PartRemoved(int table, long part) implements OnTable {}

  /**
   * The part is to be copied.
   *
   * @param invalid whether the log cannot give the part's contents until then
   */
  record SnapshotWanted(int table, long part, boolean invalid, String reason) implements OnTable {}

  /**
   * The part's contents at {@code lsn}. It supersedes the changes with a lower commit LSN; those
   * with a higher or equal one lie in entries after {@code wantedAt}, before or after this one.
   */
  record SnapshotDone(int table, long part, long wantedAt, long lsn, List<LogFile> files)
      implements OnTable {}

  /** One file takes the place of neighbouring files of one part. */
  sealed interface Merged extends OnTable {
    List<Long> replaced();

    LogFile file();
  }

  /**
   * Merges change files that no other operation on their part, or the whole table, lies between.
   */
  record Compacted(int table, List<Long> replaced, LogFile file) implements Merged {}

  /**
   * Merges files that truncates lie between and a truncate follows, and removes those between. The
   * rows keep their {@link Column#DATA_VERSION}, and are history only: they give no contents.
   */
  record Reloads(int table, List<Long> replaced, LogFile file) implements Merged {}

  /**
   * A file is damaged or gone. In the table's history, this takes the place of the file's event.
   *
   * @param problem what is wrong with the file, as in "is gone"
   * @param foundAt when, in milliseconds since 1970
   * @param applied whether the target is known to have had the rows by then
   */
  record Lost(int table, LogFile file, String problem, long foundAt, boolean applied)
      implements OnTable {}

  /** The table's history up to and including this position is given up. */
  record Expired(int table, long through) implements OnTable {}
}
