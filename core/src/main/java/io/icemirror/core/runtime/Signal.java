package io.icemirror.core.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells one part of the job that another has written to the log's storage, where both are in one
 * JVM. That only spares a wait: a listener also polls, since the other may be on another host.
 */
public record Signal(String topic) {
  private static final Map<Signal, Runnable> LISTENERS = new ConcurrentHashMap<>();

  /** Returns the signal that a run's committer has appended to the meta log. */
  public static Signal appended(String run) {
    return new Signal("appended " + run);
  }

  /** Sets the signal's one listener, which must neither block nor throw. */
  public void listen(Runnable listener) {
    LISTENERS.put(this, listener);
  }

  public void forget(Runnable listener) {
    LISTENERS.remove(this, listener);
  }

  public void send() {
    LISTENERS.getOrDefault(this, () -> {}).run();
  }
}
