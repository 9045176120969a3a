package io.icemirror.files.rest;

import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Runs the HTTP server's requests on the shared pool, so many at a time, and ends those that take
 * too long. The server reads and writes on the request's thread, so an interrupt closes the
 * connection. Its own time limits are system properties, which would hold for all of the JVM.
 * Thread-safe.
 */
final class RequestRunner implements Executor, AutoCloseable {
  static final int MOST_RUNNING = 32;
  static final Duration LIMIT = Duration.ofMinutes(1);

  /** While other requests wait for a thread, stalled connections must give way sooner. */
  static final Duration LIMIT_IN_A_CROWD = Duration.ofSeconds(5);

  private final Clock clock;
  private final Future<?> watch;

  // Guarded by this.
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private final Map<Future<?>, Long> runningSince = new LinkedHashMap<>();

  RequestRunner(Clock clock) {
    this.clock = clock;
    // Closing a channel may block, which the timer's thread must not.
    watch =
        Threads.every(
            Duration.ofMillis(500),
            () -> overdue().forEach(request -> Threads.pool().execute(() -> request.cancel(true))));
  }

  @Override
  public synchronized void execute(Runnable request) {
    waiting.add(request);
    startWaiting();
  }

  @Override
  public void close() {
    watch.cancel(false);
    List<Future<?>> running;
    synchronized (this) {
      waiting.clear();
      running = List.copyOf(runningSince.keySet());
    }
    running.forEach(request -> request.cancel(true));
  }

  private synchronized void startWaiting() {
    while (runningSince.size() < MOST_RUNNING && !waiting.isEmpty()) {
      FutureTask<Boolean> task =
          new FutureTask<>(waiting.remove(), true) {
            @Override
            protected void done() {
              ended(this);
            }
          };
      runningSince.put(task, clock.nanos());
      Threads.pool().execute(task);
    }
  }

  private synchronized void ended(Future<?> request) {
    runningSince.remove(request);
    startWaiting();
  }

  private synchronized List<Future<?>> overdue() {
    Duration limit = waiting.isEmpty() ? LIMIT : LIMIT_IN_A_CROWD;
    List<Future<?>> overdue = new ArrayList<>();
    runningSince.forEach(
        (request, start) -> {
          if (clock.since(start).compareTo(limit) > 0) {
            overdue.add(request);
          }
        });
    return overdue;
  }
}
