package io.icemirror.postgres.stream;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Decides when to ask for the snapshots of leaves whose rows could not be followed.
 *
 * <p>A request cuts the block, which costs every table a file. A backlog may give up on a leaf in
 * each of its transactions. Those that end in one block enter the log together, so one request
 * serves them all.
 */
final class SnapshotRequests {
  /** The reasons by leaf, for the open transaction. */
  private final Map<Long, String> givenUp = new HashMap<>();

  /** The requests that will enter the log with the block after {@link #emitted}. */
  private final Map<Long, String> placed = new HashMap<>();

  private long emitted = -1;

  void giveUp(long leaf, String reason) {
    givenUp.putIfAbsent(leaf, reason);
  }

  /** Notes that a leaf was emptied, so that what it lacked before no longer matters. */
  void truncate(long leaf) {
    givenUp.remove(leaf);
    placed.remove(leaf);
  }

  /** Returns the leaves whose rows in the open transaction a snapshot will supersede. */
  Set<Long> leaves() {
    return givenUp.keySet();
  }

  /**
   * Returns the requests to place now, by leaf. They repeat those of the block that they will cut.
   *
   * @param blocks how many have been emitted
   */
  Map<Long, String> due(long blocks) {
    if (blocks != emitted) {
      placed.clear();
    }
    if (placed.keySet().containsAll(givenUp.keySet())) {
      return Map.of();
    }
    placed.putAll(givenUp);
    return Map.copyOf(placed);
  }

  /** Notes how many blocks had been emitted once the due requests were placed. */
  void placedAfter(long blocks) {
    emitted = blocks;
  }

  void endTransaction() {
    givenUp.clear();
  }
}
