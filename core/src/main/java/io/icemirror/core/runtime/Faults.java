package io.icemirror.core.runtime;

import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Named points at which a test can make the job fail. A process started with {@code
 * ICEMIRROR_HALT_AT=point} or {@code point:n} halts, as if killed, when it reaches the point for
 * the n-th time.
 */
public final class Faults {
  /** The steps between which a crash must lose nothing and repeat nothing. */
  public enum Point {
    BEFORE_FILE_WRITE,
    AFTER_FILE_WRITE,
    BEFORE_WITNESS,
    BEFORE_APPEND,
    AFTER_APPEND,
    BEFORE_PUBLISH,
    AFTER_PUBLISH,
    BEFORE_CONFIRM,
    AFTER_CONFIRM,
    BEFORE_REFRESH,
    AFTER_REFRESH,
    BEFORE_TARGET_COMMIT,
    AFTER_TARGET_COMMIT,
    AFTER_SLOT_CREATED,
    AFTER_SNAPSHOT_EXPORT,
    AFTER_SNAPSHOT_RANGE,
    BEFORE_SNAPSHOT_DONE,
    AFTER_COMPACTION_WRITE,
    BEFORE_DELETE,
    AFTER_DELETE
  }

  private static volatile Consumer<Point> handler = fromEnvironment();

  private Faults() {}

  public static void reach(Point point) {
    handler.accept(point);
  }

  /** Has every point in this process call the handler, which may throw. */
  public static void handleWith(Consumer<Point> newHandler) {
    handler = newHandler;
  }

  private static Consumer<Point> fromEnvironment() {
    String setting = System.getenv("ICEMIRROR_HALT_AT");
    if (setting == null) {
      return point -> {};
    }
    String[] parts = setting.split(":", 2);
    Point chosen = Point.valueOf(parts[0].toUpperCase(Locale.ROOT));
    AtomicInteger left = new AtomicInteger(parts.length > 1 ? Integer.parseInt(parts[1]) : 1);
    return point -> {
      if (point == chosen && left.decrementAndGet() == 0) {
        Runtime.getRuntime().halt(137);
      }
    };
  }
}
