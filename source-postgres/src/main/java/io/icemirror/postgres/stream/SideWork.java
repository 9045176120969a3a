package io.icemirror.postgres.stream;

import io.icemirror.core.runtime.Threads;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does slow work for the reader on the shared pool, one piece at a time. The reader keeps its
 * connection alive while it waits.
 */
final class SideWork {
  private static final Logger LOG = LoggerFactory.getLogger(SideWork.class);

  private static final long PATIENCE_MILLIS = 200;

  private final KeepAlive keepAlive;
  private final String task;

  // Guarded by this, as all work is: a piece may go on after the reader has stopped waiting for it.
  private boolean finished;

  /** {@code task} is a verb phrase, such as "write a large row". */
  SideWork(String task, KeepAlive keepAlive) {
    this.keepAlive = keepAlive;
    this.task = task;
  }

  <T> T await(Callable<T> work) throws SQLException, InterruptedException {
    Future<T> result = Threads.pool().submit(() -> runUnlessFinished(work));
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

  private synchronized <T> T runUnlessFinished(Callable<T> work) throws Exception {
    if (finished) {
      throw new CancellationException();
    }
    return work.call();
  }

  /** Starts a last piece of work, which follows any that is under way, and does not wait for it. */
  void finish(Runnable last) {
    Threads.pool().execute(() -> runLast(last));
  }

  private synchronized void runLast(Runnable last) {
    finished = true;
    try {
      last.run();
    } catch (RuntimeException e) {
      LOG.debug("Could not clean up after the reader; no entry of the log names what is left", e);
    }
  }
}
