package io.icemirror.operators.common;

import io.icemirror.core.control.StatusBoard;
import io.icemirror.core.log.Lake;
import io.icemirror.core.storage.LogConfig;
import org.jspecify.annotations.Nullable;

/** A lake that opens at its first use, so that a loop can wait for the storage. Thread-safe. */
public final class LazyLake implements AutoCloseable {
  private final String mirror;
  private final LogConfig config;
  private @Nullable Lake opened;

  public LazyLake(String mirror, LogConfig config) {
    this.mirror = mirror;
    this.config = config;
  }

  public synchronized Lake get() {
    opened = opened == null ? Lake.create(mirror, config) : opened;
    return opened;
  }

  public StatusBoard status() {
    return get().status();
  }

  /** The next use opens it anew. */
  @Override
  public synchronized void close() {
    Lake closing = opened;
    opened = null;
    if (closing != null) {
      closing.close();
    }
  }
}
