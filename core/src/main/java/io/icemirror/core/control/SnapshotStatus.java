package io.icemirror.core.control;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots under way.
 *
 * @param waitingFor what keeps them from starting, such as an open transaction
 * @param tables by table id
 */
public record SnapshotStatus(
    long heartbeat, @Nullable String waitingFor, Map<Integer, Progress> tables) {
  public static final String PART = "snapshots";

  /** {@code error} is why the last attempt failed; attempts go on. */
  public record Progress(long rows, long pagesDone, long pages, @Nullable String error) {}
}
