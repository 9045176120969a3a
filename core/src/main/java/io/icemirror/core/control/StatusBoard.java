package io.icemirror.core.control;

import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.FailureBoard;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.Store;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the parts of the job last said of themselves: one overwritten file each. Thread-safe. */
public final class StatusBoard implements FailureBoard {
  private static final String LOOPS = "loops";

  /** A loop that still fails says so more often than this. */
  private static final Duration FAILURE_LIFE = Duration.ofMinutes(15);

  private static final Logger LOG = LoggerFactory.getLogger(StatusBoard.class);

  private final Store store;
  private final Clock clock;

  public StatusBoard(Store store, Clock clock) {
    this.clock = clock;
    this.store = store;
  }

  /** Replaces the part's status in one step, durably. */
  public void write(String part, Object record) {
    store.write(path(part), record);
  }

  /** A damaged file counts as none, since its part writes it anew. */
  public <T> Optional<T> read(String part, Class<T> type) {
    return store.readIfSound(
        path(part), type, problem -> LOG.debug("Passing over {}: {}", path(part), problem));
  }

  @Override
  public void writeFailure(String loop, String error) {
    write(loopPart(loop), new LoopFailure(loop, clock.millis(), error));
  }

  @Override
  public void clearFailure(String loop) {
    delete(loopPart(loop));
  }

  void delete(String part) {
    store.delete(path(part));
  }

  /** Returns the background loops whose last round failed, by name. */
  public List<LoopFailure> failures() {
    long since = clock.millis() - FAILURE_LIFE.toMillis();
    List<LoopFailure> failures = new ArrayList<>();
    for (String path : store.list(Layout.STATUS + "/" + LOOPS).keySet()) {
      if (path.endsWith(".json")) {
        store.read(path, LoopFailure.class).filter(f -> f.time() >= since).ifPresent(failures::add);
      }
    }
    failures.sort(Comparator.comparing(LoopFailure::loop));
    return failures;
  }

  /** A loop's name may hold a user's text, which need not be a file name. */
  private static String loopPart(String loop) {
    return LOOPS + "/" + UUID.nameUUIDFromBytes(loop.getBytes(StandardCharsets.UTF_8));
  }

  boolean exists(String part) {
    return store.exists(path(part));
  }

  private static String path(String part) {
    return Layout.STATUS + "/" + part + ".json";
  }
}
