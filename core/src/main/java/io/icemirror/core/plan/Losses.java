package io.icemirror.core.plan;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.Operation.Lost;
import io.icemirror.core.model.TableKind;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What follows when a data file is damaged or gone. Whoever finds one asks the committer to give it
 * up. The file's rows then leave the history, and its part is copied again.
 */
public final class Losses {
  /** How long {@code status} tells of a loss that a snapshot has made up for. */
  private static final Duration REMEMBERED = Duration.ofDays(1);

  private Losses() {}

  /**
   * Returns the losses of files that the state has. Any other was reported twice, or was deleted as
   * garbage under a reader of an older state.
   */
  public static List<Operation> current(LogState state, Collection<Lost> reported) {
    Map<Integer, Set<LogFile>> files = new HashMap<>();
    List<Operation> current = new ArrayList<>();
    for (Lost lost : reported) {
      TableLog log = state.tables().get(lost.table());
      if (log != null
          && files
              .computeIfAbsent(log.id(), id -> new HashSet<>(log.files()))
              .remove(lost.file())) {
        current.add(lost);
      }
    }
    return current;
  }

  /** Returns, by part, a lost file without which the log cannot give the present contents. */
  public static SortedMap<Long, Lost> unhealed(TableLog log) {
    SortedMap<Long, Lost> unhealed = new TreeMap<>();
    if (!log.losses().isEmpty()) {
      Supersession.of(log).missed().forEach(lost -> unhealed.put(lost.file().part(), lost));
    }
    return unhealed;
  }

  /**
   * Returns the snapshots that losses call for. A snapshot under way may supersede the lost rows,
   * so it is left to finish first.
   */
  public static List<Operation> snapshotsDue(LogState state) {
    List<Operation> wants = new ArrayList<>();
    for (TableLog log : state.tablesOf(TableKind.MIRRORED)) {
      SortedMap<Long, Lost> unhealed = unhealed(log);
      if (!unhealed.isEmpty()) {
        TableState table = log.current();
        unhealed.forEach(
            (id, lost) -> {
              TableState.Part part = table.parts().get(id);
              if (table.mirrored() && part != null && !part.wanted()) {
                wants.add(new Operation.SnapshotWanted(log.id(), id, false, describe(lost)));
              }
            });
      }
    }
    return wants;
  }

  /** Returns a line for each table that has lost files lately, or has lost rows for good. */
  public static List<String> warnings(LogState state, long now) {
    List<String> warnings = new ArrayList<>();
    for (TableLog log : state.tables().values()) {
      List<Lost> all = log.losses();
      List<Lost> unapplied =
          all.stream().filter(lost -> log.kind() == TableKind.APPENDED && !lost.applied()).toList();
      List<Lost> recent =
          all.stream().filter(lost -> now - lost.foundAt() < REMEMBERED.toMillis()).toList();
      if (!unapplied.isEmpty()) {
        warnings.add(
            summary(log, unapplied)
                + (" The table may lack those rows, and pipes do not load a file twice. Look in"
                        + " COPY_HISTORY for its loads before %s, and stage the missing files again"
                        + " under new names.")
                    .formatted(
                        Instant.ofEpochMilli(unapplied.get(unapplied.size() - 1).foundAt())));
      } else if (!recent.isEmpty()) {
        warnings.add(
            summary(log, recent)
                + (unhealed(log).isEmpty()
                        || log.kind() == TableKind.APPENDED
                        || !log.current().mirrored()
                    ? " Only its history lacks them."
                    : " A new snapshot makes up for them.")
                + " Check the log's storage, and that no other program deletes files in it.");
      }
    }
    return warnings;
  }

  private static String summary(TableLog log, List<Lost> losses) {
    TableName name = log.current().shape().source();
    return "The log has lost %d rows of %s: %s%s."
        .formatted(
            losses.stream().mapToLong(lost -> lost.file().rows()).sum(),
            name,
            describe(losses.get(0)),
            losses.size() == 1 ? "" : ", among " + losses.size() + " lost files");
  }

  public static String describe(Lost lost) {
    return "the log's file " + lost.file().path() + " " + lost.problem();
  }
}
