package io.icemirror.files.format;

import io.icemirror.core.model.MirrorException;
import java.util.concurrent.Semaphore;

/**
 * One reader's part of the quarter of the heap that all readers share for what a format makes them
 * hold at once. Whether a file fits depends on the heap's size alone: a reader waits for the others
 * rather than fail because of them.
 */
final class HeapShare implements AutoCloseable {
  static final long LIMIT = Runtime.getRuntime().maxMemory() / 4;

  private static final int UNIT_SHIFT = 20;
  private static final Semaphore FREE = new Semaphore((int) (LIMIT >> UNIT_SHIFT), true);

  private int held;

  /** Fails the file if so many bytes are too many. {@code remedy} says how to write it instead. */
  static void require(long bytes, String what, String remedy) {
    if (bytes < 0 || bytes > LIMIT) {
      throw BadData.inFile(
          "%s would take more than a quarter of the heap, %,d bytes, or the file is damaged. %s, or raise the heap."
              .formatted(what, LIMIT, remedy));
    }
  }

  /** Gives back what this reader held, and waits until it can have so many bytes. */
  void reserve(long bytes, String what, String remedy) {
    require(bytes, what, remedy);
    acquire(bytes);
  }

  /** Waits until no other reader holds anything. */
  void reserveAll() {
    acquire(LIMIT);
  }

  private void acquire(long bytes) {
    close();
    int units = (int) (bytes >> UNIT_SHIFT);
    if (units > 0) {
      try {
        FREE.acquire(units);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new MirrorException(MirrorException.Kind.PASSING, "The load was stopped.", e);
      }
    }
    held = units;
  }

  @Override
  public void close() {
    FREE.release(held);
    held = 0;
  }
}
