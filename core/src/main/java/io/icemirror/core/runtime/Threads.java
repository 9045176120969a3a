package io.icemirror.core.runtime;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Makes all threads of the product. There are three kinds: one for each {@link Loop}, a pool for
 * work whose caller waits for the outcome, and a timer. Idle threads of the last two end, so a job
 * that has ended leaves nothing in a session cluster.
 */
public final class Threads {
  private static final long IDLE_SECONDS = 10;

  private static final ExecutorService POOL =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          work -> daemon("pool", work));

  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, work -> daemon("timer", work));

  static {
    TIMER.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private Threads() {}

  /** Returns the shared pool, which must not be shut down. Each caller bounds its own share. */
  public static ExecutorService pool() {
    return POOL;
  }

  /** Repeats an action until the future is cancelled. The action must neither block nor throw. */
  public static Future<?> every(Duration period, Runnable action) {
    long nanos = period.toNanos();
    return TIMER.scheduleWithFixedDelay(action, nanos, nanos, TimeUnit.NANOSECONDS);
  }

  /** Returns a thread that is not started yet. */
  static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, "icemirror-" + name.replace(' ', '-'));
    thread.setDaemon(true);
    thread.setContextClassLoader(Threads.class.getClassLoader());
    return thread;
  }
}
