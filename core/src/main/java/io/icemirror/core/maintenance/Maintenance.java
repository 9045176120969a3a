package io.icemirror.core.maintenance;

import io.icemirror.core.control.CaptureBacklog;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Deadline;
import io.icemirror.core.runtime.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs the publisher and the housekeeper behind the committer, on threads of their own, so that
 * neither delays a batch. A failure of either shows in the status, and is retried.
 */
public final class Maintenance implements AutoCloseable {
  private static final Duration SHORTEST_REST = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
  private static final Duration LONGEST_YIELD = Duration.ofMinutes(1);

  private final List<Loop> loops = new ArrayList<>();
  private final AtomicReference<LogState> newest = new AtomicReference<>();

  // Guarded by this. The housekeeper rests from its proposal until the commit that took it.
  private List<Operation> proposed = List.of();
  private boolean taken;
  private Deadline nextHandOver;
  private final CaptureBacklog backlog;

  private final Clock clock;

  public Maintenance(Lake lake) {
    clock = lake.clock();
    nextHandOver = clock.after(LONGEST_YIELD);
    backlog = new CaptureBacklog(lake.config().batchInterval(), clock);
    Publisher publisher = new Publisher(lake);
    Housekeeper housekeeper = new Housekeeper(lake);
    start("publisher", lake, publisher::publish, publisher::pause);
    start("housekeeper", lake, state -> keepHouse(housekeeper), housekeeper::pause);
  }

  /** Returns operations for the next commit, which must then be passed to {@link #committed}. */
  public synchronized List<Operation> proposals() {
    taken = !proposed.isEmpty();
    return proposed;
  }

  /**
   * Takes the newest state of a log whose epoch this job holds. While capture works off a {@link
   * CaptureBacklog}, the upkeep gets only a state now and then.
   */
  public synchronized void committed(LogState state) {
    if (!backlog.note(state) || taken || nextHandOver.passed()) {
      newest.set(state);
      nextHandOver = clock.after(LONGEST_YIELD);
    }
    if (taken) {
      proposed = List.of();
      taken = false;
    }
  }

  private void keepHouse(Housekeeper housekeeper) {
    LogState state;
    synchronized (this) {
      state = proposed.isEmpty() ? newest.get() : null;
    }
    if (state != null) {
      List<Operation> operations = housekeeper.work(state);
      synchronized (this) {
        proposed = operations;
      }
    }
  }

  private void start(String name, Lake lake, Consumer<LogState> work, Supplier<Duration> pause) {
    Loop.Round round =
        () -> {
          LogState state = newest.get();
          if (state != null) {
            work.accept(state);
          }
          Duration rest = pause.get();
          return rest.compareTo(SHORTEST_REST) < 0 ? SHORTEST_REST : rest;
        };
    loops.add(new Loop(name, LONGEST_PAUSE, lake::status, round).start());
  }

  @Override
  public void close() {
    Loop.closeAll(loops);
  }
}
