package io.icemirror.files.store;

import io.icemirror.core.log.Lake;
import io.icemirror.core.storage.Store;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.Refusal;
import io.icemirror.files.store.Ledger.Segment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files that a ledger names. A segment is streamed, so it may be of any size. For one thread.
 */
public final class Segments {
  public static final String FOLDER = "pipes/ledger";

  private static final String FIELD = "records";

  private final Store store;

  /** The number of each segment's first record, as far as it has been needed. */
  private final Map<Segment, Long> firstNumbers = new HashMap<>();

  private @Nullable Segment newest;
  private long lastOfNewest;

  public Segments(Lake lake) {
    store = lake.store();
  }

  /** Passes on the records after a number, in order. Only the segments that hold them are read. */
  public void forEachAfter(List<Segment> segments, long number, Consumer<LoadRecord> consumer) {
    firstNumbers.keySet().retainAll(segments);
    int from = number == 0 ? 0 : Math.max(0, segments.size() - 1);
    while (from > 0 && firstNumber(segments.get(from)) > number + 1) {
      from--;
    }
    for (Segment segment : segments.subList(from, segments.size())) {
      read(
          segment,
          record -> {
            if (record.number() > number) {
              consumer.accept(record);
            }
            return true;
          });
    }
  }

  /** Returns the number of the last record; 0 if there is none. */
  public long lastNumber(List<Segment> segments) {
    if (segments.isEmpty()) {
      return 0;
    }
    Segment last = segments.get(segments.size() - 1);
    if (!last.equals(newest)) {
      newest = null;
      forEachAfter(List.of(last), 0, record -> lastOfNewest = record.number());
      newest = last;
    }
    return lastOfNewest;
  }

  /** Writes a segment of the records that the source passes to the consumer that it is given. */
  public Segment write(Consumer<Consumer<LoadRecord>> source) {
    String path = newPath();
    AtomicInteger count = new AtomicInteger();
    AtomicLong last = new AtomicLong();
    store.<LoadRecord>writeList(
        path,
        FIELD,
        out ->
            source.accept(
                record -> {
                  out.accept(record);
                  count.incrementAndGet();
                  last.set(record.number());
                }));
    newest = new Segment(path, count.get());
    lastOfNewest = last.get();
    return newest;
  }

  /** Returns the path for a file that a ledger is going to name. */
  public static String newPath() {
    return FOLDER + "/" + UUID.randomUUID() + ".json";
  }

  private long firstNumber(Segment segment) {
    if (!firstNumbers.containsKey(segment)) {
      read(
          segment,
          first -> {
            firstNumbers.put(segment, first.number());
            return false;
          });
    }
    return firstNumbers.getOrDefault(segment, Long.MAX_VALUE);
  }

  private void read(Segment segment, Predicate<LoadRecord> reader) {
    if (!store.readList(segment.path(), FIELD, LoadRecord.class, reader)) {
      throw new Refusal(
          "The log has lost %s, which says what pipes have loaded. Restore it from a backup."
              .formatted(store.locate(segment.path())));
    }
  }
}
