package io.icemirror.files.store;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Ledger;
import io.icemirror.core.model.Ledger.Segment;
import io.icemirror.core.storage.Store;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** The files that a ledger names. */
public final class Segments {
  public static final String FOLDER = "pipes/ledger";

  /**
   * Segments are merged when this many of a size have gathered, so each record is rewritten seldom.
   */
  private static final int FAN_IN = 8;

  /** Commands may still be reading a ledger that has been replaced. */
  private static final Duration GRACE = Duration.ofMinutes(10);

  private final Store store;
  private Map<String, Long> unnamedSince = new HashMap<>();

  record Content(List<LoadRecord> records) {}

  public Segments(Lake lake) {
    store = lake.store();
  }

  public List<LoadRecord> read(List<Segment> segments) {
    List<LoadRecord> records = new ArrayList<>();
    for (Segment segment : segments) {
      records.addAll(
          store
              .read(segment.path(), Content.class)
              .orElseThrow(
                  () ->
                      new Refusal(
                          "The log has lost %s, which says what pipes have loaded. Restore it from a backup."
                              .formatted(store.locate(segment.path()))))
              .records());
    }
    return records;
  }

  /**
   * Returns the segments with the records added. A merge keeps the old records that pass the test.
   */
  public List<Segment> append(
      List<Segment> segments, List<LoadRecord> records, Predicate<LoadRecord> keep) {
    if (records.isEmpty()) {
      return segments;
    }
    int from = segments.size();
    int size = records.size();
    while (true) {
      int start = from;
      while (start > 0 && tier(segments.get(start - 1).records()) <= tier(size)) {
        start--;
      }
      if (from - start < FAN_IN - 1) {
        break;
      }
      size += segments.subList(start, from).stream().mapToInt(Segment::records).sum();
      from = start;
    }
    List<LoadRecord> merged = read(segments.subList(from, segments.size()));
    merged.removeIf(keep.negate());
    merged.addAll(records);
    List<Segment> result = new ArrayList<>(segments.subList(0, from));
    result.add(new Segment(write(new Content(merged)), merged.size()));
    return result;
  }

  /** Writes a document that a ledger is going to name, and returns its path. */
  public String write(Object content) {
    String path = FOLDER + "/" + UUID.randomUUID() + ".json";
    store.write(path, content);
    return path;
  }

  /** Deletes the files that none of the ledgers has named for a while. */
  public void sweep(List<Ledger> ledgers, long now) {
    Set<String> unnamed = new HashSet<>(store.list(FOLDER).keySet());
    for (Ledger ledger : ledgers) {
      ledger.segments().forEach(segment -> unnamed.remove(segment.path()));
      ledger.unpublished().forEach(unnamed::remove);
    }
    Map<String, Long> since = new HashMap<>();
    for (String path : unnamed) {
      long first = unnamedSince.getOrDefault(path, now);
      if (now - first > GRACE.toMillis()) {
        store.delete(path);
      } else {
        since.put(path, first);
      }
    }
    unnamedSince = since;
  }

  private static int tier(int records) {
    return (Integer.SIZE - Integer.numberOfLeadingZeros(records)) / 3;
  }
}
