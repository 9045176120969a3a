package io.icemirror.core.runtime;

import io.icemirror.core.model.MirrorException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats a round of background work until it is stopped. A failure does not end it, not even an
 * {@link Error}: the round is tried again after a growing pause, and the failure stays on the
 * status board until a round succeeds. Only {@link #endingOnFatal} makes an exception. Thread-safe.
 */
public final class Loop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

  private static final Duration PATIENCE_AT_CLOSE = Duration.ofSeconds(20);

  /** One round of the work. */
  public interface Round {
    /** Returns how long to rest before the next round. */
    Duration run() throws Exception;
  }

  private final String name;
  private final Duration longestPause;
  private final Supplier<? extends FailureBoard> board;
  private final Round round;
  private final Semaphore wakeUps = new Semaphore(0);

  private volatile @Nullable Thread thread;
  private volatile @Nullable String failure;
  private volatile boolean stopped;
  private @Nullable Consumer<Throwable> onFatal;
  private Runnable onEnd = () -> {};

  /**
   * Prepares a loop.
   *
   * @param name what users call it, as in "the publisher is failing"
   * @param longestPause the limit of the pause after a failure
   * @param board may throw while the log cannot be opened
   */
  public Loop(
      String name, Duration longestPause, Supplier<? extends FailureBoard> board, Round round) {
    this.name = name;
    this.longestPause = longestPause;
    this.board = board;
    this.round = round;
  }

  /** Has a FATAL {@link MirrorException} end the loop, and passes it to the handler. */
  public Loop endingOnFatal(Consumer<Throwable> handler) {
    onFatal = handler;
    return this;
  }

  /** Has the action run on the loop's own thread after its last round, to close what rounds use. */
  public Loop finishingWith(Runnable action) {
    onEnd = action;
    return this;
  }

  /** Runs the loop on a thread of its own. */
  public Loop start() {
    Thread own = Threads.daemon(name, this::runUntilStopped);
    thread = own;
    own.start();
    return this;
  }

  private void runUntilStopped() {
    while (!stopped) {
      try {
        run();
      } catch (InterruptedException e) {
        LOG.debug("The {} was interrupted, which ends it only if it was stopped", name);
      }
    }
    onEnd.run();
  }

  /** Runs the loop on this thread, until the thread is interrupted. */
  public void run() throws InterruptedException {
    Backoff backoff = new Backoff(longestPause);
    // A job that was killed may have left this loop's failure on the board.
    boolean listed = true;
    try {
      while (!isStopped()) {
        Duration rest;
        try {
          rest = round.run();
          failure = null;
          backoff.reset();
          listed = listed && !tell(this::clear);
        } catch (InterruptedException e) {
          throw e;
        } catch (Throwable e) {
          if (isStopped()) {
            break;
          }
          if (onFatal != null && MirrorException.isFatal(e)) {
            stopped = true;
            onFatal.accept(e);
            break;
          }
          listed = true;
          report(e);
          rest = backoff.next();
        }
        if (wakeUps.tryAcquire(rest.toMillis(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      }
      throw new InterruptedException("The " + name + " was stopped");
    } finally {
      // An interrupt would abort the last call to the storage.
      Thread.interrupted();
      if (failure != null) {
        tell(this::clear);
      }
    }
  }

  /** Ends the present rest, or else the next one. */
  public void wake() {
    wakeUps.release();
  }

  /** Returns why the last round failed; null if it did not. */
  public @Nullable String failure() {
    return failure;
  }

  /** Asks a started loop to end, and does not wait for that. */
  public void stop() {
    stopped = true;
    Thread own = thread;
    if (own != null) {
      own.interrupt();
    }
  }

  /** Ends a started loop, and waits a while for its round to give up. */
  @Override
  public void close() {
    close(() -> {});
  }

  /** Does the same. {@code unblock} ends what an interrupt cannot, such as a socket's read. */
  public void close(Runnable unblock) {
    stop();
    unblock.run();
    awaitEnd(PATIENCE_AT_CLOSE);
  }

  /** Ends started loops side by side, and waits for each no longer than its longest pause. */
  public static void closeAll(List<Loop> loops) {
    loops.forEach(Loop::stop);
    loops.forEach(loop -> loop.awaitEnd(loop.longestPause));
  }

  private void awaitEnd(Duration patience) {
    Thread own = thread;
    // Flink interrupts a task that it cancels, but the loop should not outlive what it uses.
    boolean interrupted = Thread.interrupted();
    try {
      if (own != null) {
        own.join(patience.toMillis());
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isStopped() {
    return stopped || Thread.currentThread().isInterrupted();
  }

  private void report(Throwable cause) {
    try {
      String message = MirrorException.describe(cause);
      if (!message.equals(failure)) {
        failure = message;
        LOG.warn(
            "The {} failed, and will try again: {}",
            name,
            message,
            MirrorException.in(cause).isPresent() ? null : cause);
      }
      tell(open -> open.writeFailure(name, message));
    } catch (OutOfMemoryError again) {
      // The next round either succeeds, or is reported when there is room for the words.
      failure = "The job ran out of memory.";
    }
  }

  private void clear(FailureBoard open) {
    open.clearFailure(name);
  }

  /** Returns whether the board took the news. */
  private boolean tell(Consumer<FailureBoard> news) {
    try {
      news.accept(board.get());
      return true;
    } catch (RuntimeException | LinkageError e) {
      LOG.debug("Could not write the status of the {}", name, e);
      return false;
    }
  }
}
