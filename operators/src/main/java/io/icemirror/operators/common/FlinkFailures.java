package io.icemirror.operators.common;

import io.icemirror.core.model.MirrorException;
import java.util.function.Supplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Tells Flink whether a failure is worth a restart. */
public final class FlinkFailures {
  private FlinkFailures() {}

  public static RuntimeException forFlink(Throwable failure) {
    if (MirrorException.isFatal(failure)) {
      return new SuppressRestartsException(failure);
    }
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(failure);
  }

  /** Returns the result of some work, or throws its failure as Flink should see it. */
  public static <T> T guard(Supplier<T> work) {
    try {
      return work.get();
    } catch (MirrorException e) {
      throw forFlink(e);
    }
  }
}
