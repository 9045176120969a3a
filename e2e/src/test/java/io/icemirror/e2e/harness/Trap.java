package io.icemirror.e2e.harness;

import io.icemirror.core.runtime.Faults;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/** Holds the first thread that reaches a fault point, until released or interrupted. */
public final class Trap implements AutoCloseable {
  private final AtomicBoolean sprung = new AtomicBoolean();
  private final CountDownLatch released = new CountDownLatch(1);

  public Trap(Faults.Point point) {
    Faults.handleWith(
        reached -> {
          if (reached == point && sprung.compareAndSet(false, true)) {
            hold(point);
          }
        });
  }

  private void hold(Faults.Point point) {
    try {
      released.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The test ended the job at " + point, e);
    }
  }

  public boolean sprung() {
    return sprung.get();
  }

  /** Lets the thread go on. */
  @Override
  public void close() {
    Faults.handleWith(point -> {});
    released.countDown();
  }
}
