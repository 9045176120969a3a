package io.icemirror.core.runtime;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Works off a queue, on the shared pool where a step mostly waits for storage. However a call ends,
 * no step is still under way, so the caller may close what the steps use.
 *
 * @param threads 1 for the calling thread alone
 */
public record Parallel(int threads) {
  /** Takes all items, unless a step fails or the caller is interrupted. */
  public <T> void forEach(Collection<T> items, Consumer<T> step) {
    drain(new ArrayDeque<>(items), () -> false, step);
  }

  /** Takes items likewise. After each step a thread stops if {@code enough} holds. */
  public <T> void drain(Queue<T> queue, BooleanSupplier enough, Consumer<T> step) {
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
            if (enough.getAsBoolean()) {
              return;
            }
          }
        };
    int count = Math.min(threads, queue.size());
    if (count > 1) {
      new Group(count).run(loop);
    } else {
      loop.run();
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new IllegalStateException("The job is stopping");
    }
  }

  /** Copies of one loop. An interrupt of the caller is passed on to them. */
  private static final class Group {
    private final CountDownLatch unfinished;

    // Guarded by this.
    private final Set<Thread> running = new HashSet<>();
    private boolean interrupted;
    private @Nullable Throwable failure;

    Group(int size) {
      unfinished = new CountDownLatch(size);
    }

    void run(Runnable loop) {
      for (long left = unfinished.getCount(); left > 0; left--) {
        Threads.pool().execute(() -> runCopy(loop));
      }
      while (unfinished.getCount() > 0) {
        try {
          unfinished.await();
        } catch (InterruptedException e) {
          interrupt();
        }
      }
      finish();
    }

    private void runCopy(Runnable loop) {
      Throwable thrown = null;
      try {
        if (enter()) {
          loop.run();
        }
      } catch (RuntimeException | Error e) {
        thrown = e;
      } finally {
        leave(thrown);
      }
    }

    private synchronized boolean enter() {
      return !interrupted && running.add(Thread.currentThread());
    }

    private synchronized void leave(@Nullable Throwable thrown) {
      running.remove(Thread.currentThread());
      failure = failure == null ? thrown : failure;
      unfinished.countDown();
    }

    private synchronized void interrupt() {
      interrupted = true;
      running.forEach(Thread::interrupt);
    }

    private synchronized void finish() {
      if (interrupted) {
        Thread.currentThread().interrupt();
      } else if (failure != null) {
        throw failure instanceof RuntimeException known
            ? known
            : new IllegalStateException(failure);
      }
    }
  }
}
