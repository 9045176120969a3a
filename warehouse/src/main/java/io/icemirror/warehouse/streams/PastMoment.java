package io.icemirror.warehouse.streams;

import java.time.Instant;

/** A past moment as a user names it. */
sealed interface PastMoment {
  Instant time();

  record Time(Instant time) implements PastMoment {}

  record AtStream(StreamStore.NamedStream stream) implements PastMoment {
    @Override
    public Instant time() {
      return Instant.ofEpochMilli(stream.stream().offsetTime());
    }
  }
}
