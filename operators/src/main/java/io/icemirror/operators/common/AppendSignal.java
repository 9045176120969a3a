package io.icemirror.operators.common;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells the applier that the committer has appended, where both are in one JVM. That only spares a
 * wait: the applier also polls the log.
 */
public final class AppendSignal {
  private static final Map<String, Runnable> LISTENERS = new ConcurrentHashMap<>();

  private AppendSignal() {}

  public static void listen(String run, Runnable listener) {
    LISTENERS.put(run, listener);
  }

  public static void forget(String run, Runnable listener) {
    LISTENERS.remove(run, listener);
  }

  public static void send(String run) {
    LISTENERS.getOrDefault(run, () -> {}).run();
  }
}
