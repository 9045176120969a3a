package io.icemirror.core.control;

import io.icemirror.core.model.LogState;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What each consumer of the log's files still needs. The publisher and the applier say that in
 * their status, and queries in the target in a document of their own. Thread-safe.
 */
public final class Pins {
  private static final String READERS = "readers";

  /** Queries under way may read any file that was part of the history at this position or later. */
  private record Readers(long pinnedFrom) {}

  private final StatusBoard board;

  public Pins(StatusBoard board) {
    this.board = board;
  }

  /** Spares the files of this position and all later ones. It must precede the queries. */
  public void holdForReaders(long position) {
    board.write(READERS, new Readers(position));
  }

  public void releaseReaders() {
    board.delete(READERS);
  }

  /** Returns the test for garbage that no consumer needs, as of now. */
  public Predicate<LogState.Garbage> unpinned() {
    long released =
        board.read(PublishStatus.PART, PublishStatus.class).orElse(PublishStatus.NONE).released();
    Optional<ApplyStatus> apply = board.read(ApplyStatus.PART, ApplyStatus.class);
    if (apply.isEmpty() && board.exists(ApplyStatus.PART)) {
      // The applier's pins cannot be read until it has written them again.
      return file -> false;
    }
    long viewsFrom = apply.map(ApplyStatus::pinnedFrom).orElse(0L);
    long viewsThrough = apply.map(ApplyStatus::pinnedThrough).orElse(0L);
    // This comes last: a query that starts later sees views at least as new as that status.
    long readersFrom =
        board.read(READERS, Readers.class).map(Readers::pinnedFrom).orElse(Long.MAX_VALUE);
    return file ->
        file.removedAt() <= Math.min(released, readersFrom)
            && (file.addedAt() > viewsThrough || file.removedAt() <= viewsFrom);
  }
}
