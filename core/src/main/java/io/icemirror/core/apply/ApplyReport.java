package io.icemirror.core.apply;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the {@link ApplyStatus}, and writes it when it changes or needs a new heartbeat. */
final class ApplyReport {
  private static final Logger LOG = LoggerFactory.getLogger(ApplyReport.class);
  private static final long HEARTBEAT_MILLIS = 5000;

  private final Lake lake;
  private volatile ApplyStatus status =
      new ApplyStatus(0, 0, 0, 0, 0, 0, false, Map.of(), Map.of(), null);
  private @Nullable ApplyStatus written;
  private boolean started;

  long applied;
  long live;
  long pinnedFrom;
  long pinnedThrough;
  long heldPosition;
  boolean suspended;
  Map<Integer, String> troubled = Map.of();
  Map<Integer, Long> troubledAt = Map.of();
  @Nullable String error;

  ApplyReport(Lake lake) {
    this.lake = lake;
  }

  /** Takes over what the last applier said: the target's views still name the files it pinned. */
  void start(LogState log) {
    if (started) {
      return;
    }
    pinnedThrough = log.position();
    lake.status()
        .read(ApplyStatus.PART, ApplyStatus.class)
        .ifPresent(
            last -> {
              applied = last.applied();
              live = last.live();
              pinnedFrom = last.pinnedFrom();
              heldPosition = last.heldPosition();
              troubled = last.troubled();
              troubledAt = last.troubledAt();
            });
    started = true;
  }

  ApplyStatus status() {
    return status;
  }

  void publish() {
    long now = lake.clock().millis();
    status = build(now);
    if (written == null
        || now - written.heartbeat() >= HEARTBEAT_MILLIS
        || !build(written.heartbeat()).equals(written)) {
      lake.status().write(ApplyStatus.PART, status);
      written = status;
    }
  }

  /** Reports a failure, and returns whether it differs from the last. */
  boolean fail(RuntimeException failure) {
    String message = MirrorException.describe(failure);
    boolean fresh = !message.equals(error);
    error = message;
    try {
      if (started) {
        publish();
      }
    } catch (RuntimeException e) {
      LOG.debug("Cannot write the status either", e);
    }
    return fresh;
  }

  private ApplyStatus build(long heartbeat) {
    return new ApplyStatus(
        heartbeat,
        applied,
        live,
        pinnedFrom,
        pinnedThrough,
        heldPosition,
        suspended,
        troubled,
        troubledAt,
        error);
  }
}
