package io.icemirror.postgres.stream;

import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Does slow work for the reader, which keeps its connection alive while it waits. */
final class SideThread {
  private static final long PATIENCE_MILLIS = 200;

  private final KeepAlive keepAlive;
  private final String task;
  private final ExecutorService thread;

  /** {@code task} is a verb phrase, such as "write a large row". */
  SideThread(String name, String task, KeepAlive keepAlive) {
    this.keepAlive = keepAlive;
    this.task = task;
    this.thread =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread daemon = new Thread(work, name);
              daemon.setDaemon(true);
              return daemon;
            });
  }

  <T> T await(Callable<T> work) throws SQLException, InterruptedException {
    Future<T> result = thread.submit(work);
    try {
      while (true) {
        try {
          return result.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
          keepAlive.send();
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException known
          ? known
          : new IllegalStateException("Cannot " + task, e.getCause());
    } finally {
      result.cancel(true);
    }
  }

  /** Ends the thread with a last piece of work, which follows any that is under way. */
  void finish(Runnable last) {
    thread.execute(new FutureTask<>(last, true));
    thread.shutdown();
  }
}
