package io.icemirror.warehouse.streams;

import java.time.Instant;

/** A past moment as a user names it. */
sealed interface Moment {
  Instant time();

  record Time(Instant time) implements Moment {}

  record Offset(StreamStore.Named stream) implements Moment {
    @Override
    public Instant time() {
      return Instant.ofEpochMilli(stream.stream().offsetTime());
    }
  }
}
