package io.icemirror.duckdb.engine;

import io.icemirror.core.control.Pins;
import java.util.function.LongSupplier;

/** Tells housekeeping which files the users' leases may read. Thread-safe. */
final class ReaderPins {
  private static final long UNKNOWN = -1;

  private final Pins pins;
  private final LongSupplier wanted;

  /** A job that was killed may have left a pin. */
  private long written = UNKNOWN;

  /** {@code wanted} gives the lowest position that a lease needs, or else the highest long. */
  ReaderPins(Pins pins, LongSupplier wanted) {
    this.pins = pins;
    this.wanted = wanted;
  }

  synchronized void update() {
    long position = wanted.getAsLong();
    if (position != written) {
      written = UNKNOWN;
      if (position == Long.MAX_VALUE) {
        pins.releaseReaders();
      } else {
        pins.holdForReaders(position);
      }
      written = position;
    }
  }
}
