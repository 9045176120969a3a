package io.icemirror.core.log;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Works off a queue. Where a step mostly waits for storage, several threads do so.
 *
 * @param threads 1 for the calling thread alone
 */
public record Workers(int threads) {
  /** Takes items until none is left, the time is up, a step fails or the caller is interrupted. */
  <T> void drain(Queue<T> queue, Duration time, Consumer<T> step) {
    long start = System.nanoTime();
    Runnable loop =
        () -> {
          while (!Thread.currentThread().isInterrupted()) {
            T item;
            synchronized (queue) {
              item = queue.poll();
            }
            if (item == null) {
              return;
            }
            step.accept(item);
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(time) >= 0) {
              return;
            }
          }
        };
    int count = Math.min(threads, queue.size());
    if (count > 1) {
      together(Collections.nCopies(count, Executors.callable(loop)));
    } else {
      loop.run();
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new IllegalStateException("The job is stopping");
    }
  }

  /** Takes all items. However it ends, no step is still under way. */
  public <T> void forEach(Collection<T> items, Consumer<T> step) {
    drain(new ArrayDeque<>(items), ChronoUnit.FOREVER.getDuration(), step);
  }

  private static void together(List<Callable<Object>> loops) {
    ExecutorService pool = Executors.newFixedThreadPool(loops.size());
    try {
      for (Future<Object> loop : pool.invokeAll(loops)) {
        loop.get();
      }
    } catch (InterruptedException e) {
      pool.shutdownNow();
      awaitEnd(pool);
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e.getCause());
    } finally {
      pool.shutdownNow();
    }
  }

  private static void awaitEnd(ExecutorService pool) {
    boolean ended = false;
    while (!ended) {
      try {
        ended = pool.awaitTermination(1, TimeUnit.MINUTES);
      } catch (InterruptedException again) {
        pool.shutdownNow();
      }
    }
  }
}
