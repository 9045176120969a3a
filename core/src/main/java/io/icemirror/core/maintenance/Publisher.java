package io.icemirror.core.maintenance;

import io.icemirror.core.control.PublishStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Faults;
import io.icemirror.core.storage.Layout;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the change logs show the meta log's state, however many entries that takes them forward.
 * For one thread. Nothing in capture waits for it.
 */
public final class Publisher {
  /** How long an Iceberg snapshot, and so each of its files, outlasts its replacement at least. */
  public static final Duration READERS_TIME = Duration.ofMinutes(2);

  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PERIOD = Duration.ofMinutes(1);

  /** Several times the processor time of one commit. */
  private static final Duration TIME_PER_TABLE = Duration.ofMillis(100);

  private final Lake lake;
  private final Clock clock;
  private final Map<Integer, ChangeLog> changeLogs = new ConcurrentHashMap<>();
  private final Set<Integer> existing = new HashSet<>();
  private @Nullable PublishedTable published;
  private @Nullable PublishStatus status;
  private boolean publishedIsBehind = true;
  private int written;
  private long startedAt;

  public Publisher(Lake lake) {
    this(lake, lake.clock());
  }

  public Publisher(Lake lake, Clock clock) {
    this.lake = lake;
    this.clock = clock;
  }

  /**
   * Runs one round, and returns whether it changed a table.
   *
   * @throws MirrorException if some table failed; the others went forward, and the next round goes
   *     on
   */
  public boolean publish(LogState state) {
    written = 0;
    startedAt = clock.millis();
    try {
      PublishStatus before = status == null ? start() : status;
      publishTables(state);
      PublishStatus after = release(state, before);
      if (!after.equals(before)) {
        lake.status().write(PublishStatus.PART, after);
      }
      status = after;
      return written > 0;
    } catch (RuntimeException e) {
      published = null;
      throw lake.store().failure("publish the change logs", e);
    }
  }

  /** Returns how long to rest: longer after more work, so that many busy tables spare capture. */
  public Duration pause() {
    if (written == 0) {
      return lake.config().pollInterval();
    }
    Duration period =
        Collections.min(List.of(TIME_PER_TABLE.multipliedBy(written), LONGEST_PERIOD));
    // The round itself counts: on slow storage it has mostly waited.
    long took = Math.max(0, clock.millis() - startedAt);
    return Collections.max(List.of(SHORTEST_PAUSE, period.minusMillis(took)));
  }

  private PublishStatus start() {
    for (TableIdentifier name : lake.catalog().listTables(lake.namespace())) {
      if (name.name().matches(Layout.CHANGES + "_\\d+")) {
        existing.add(Integer.valueOf(name.name().substring(Layout.CHANGES.length() + 1)));
      }
    }
    return lake.status().read(PublishStatus.PART, PublishStatus.class).orElse(PublishStatus.NONE);
  }

  private void publishTables(LogState state) {
    List<TableLog> behind = state.tables().values().stream().filter(log -> !isShown(log)).toList();
    written = behind.size();
    publishedIsBehind |= !behind.isEmpty();
    existing.addAll(state.tables().keySet());
    Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    lake.store()
        .parallel()
        .forEach(
            behind,
            log -> {
              Faults.reach(Faults.Point.BEFORE_PUBLISH);
              try {
                // It is put back only after success, so that a failure has it read again.
                ChangeLog changeLog = changeLogs.remove(log.id());
                changeLog = changeLog == null ? new ChangeLog(lake, state, log.id()) : changeLog;
                changeLog.publish(log, state.position());
                changeLogs.put(log.id(), changeLog);
              } catch (RuntimeException e) {
                failures.add(
                    lake.store()
                        .failure("publish the change log of " + log.current().shape().source(), e));
              }
              Faults.reach(Faults.Point.AFTER_PUBLISH);
            });
    if (!failures.isEmpty()) {
      throw failures.remove();
    }
    List<Integer> gone = existing.stream().filter(id -> !state.tables().containsKey(id)).toList();
    if ((publishedIsBehind && !state.tables().isEmpty()) || !gone.isEmpty()) {
      published(state).write(state, id -> Objects.requireNonNull(changeLogs.get(id)).metadata());
      publishedIsBehind = false;
    }
    for (int id : gone) {
      written++;
      ChangeLog.remove(lake, state, id);
      changeLogs.remove(id);
      existing.remove(id);
    }
  }

  private boolean isShown(TableLog log) {
    ChangeLog changeLog = changeLogs.get(log.id());
    return changeLog != null && changeLog.shows(log);
  }

  /** Expires snapshots in one sweep now and then, and so frees the files that only they named. */
  private PublishStatus release(LogState state, PublishStatus before) {
    long position = state.position();
    long now = clock.millis();
    if (before.candidate() == before.released()) {
      return position == before.released()
          ? before
          : new PublishStatus(position, before.released(), position, now);
    }
    if (now - before.candidateTime() < READERS_TIME.toMillis()) {
      return new PublishStatus(
          position, before.released(), before.candidate(), before.candidateTime());
    }
    if (!state.tables().isEmpty()) {
      published(state).expire(before.candidate());
    }
    lake.store()
        .parallel()
        .forEach(
            state.tables().keySet(),
            id -> {
              ChangeLog changeLog = Objects.requireNonNull(changeLogs.remove(id));
              changeLog.expire(before.candidate());
              changeLogs.put(id, changeLog);
            });
    return new PublishStatus(position, before.candidate(), position, now);
  }

  private PublishedTable published(LogState state) {
    if (published == null) {
      published = new PublishedTable(lake, state);
    }
    return published;
  }
}
