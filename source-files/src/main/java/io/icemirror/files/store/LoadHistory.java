package io.icemirror.files.store;

import io.icemirror.core.log.Lake;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.StagedFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The committed load records, in memory. Thread-safe. */
public final class LoadHistory implements AutoCloseable {
  private final NavigableMap<Long, LoadRecord> byNumber = new TreeMap<>();
  private final Map<String, Map<String, LoadRecord>> latest = new HashMap<>();
  private final Map<String, Totals> totals = new HashMap<>();

  /** What a pipe's remembered records add up to. */
  public record Totals(
      long loadedFiles,
      long failedFiles,
      long rows,
      @Nullable LoadRecord lastLoaded,
      long lastErrorTime) {
    private static final Totals NONE = new Totals(0, 0, 0, null, 0);

    private Totals plus(LoadRecord record) {
      boolean failed = record.status() == LoadRecord.Status.LOAD_FAILED;
      return new Totals(
          loadedFiles + (failed ? 0 : 1),
          failedFiles + (failed ? 1 : 0),
          rows + record.rows(),
          failed ? lastLoaded : record,
          record.errors() > 0 ? record.time() : lastErrorTime);
    }
  }

  /** Returns the records that the log has now. */
  public static LoadHistory read(Lake lake) {
    LoadHistory history = new LoadHistory();
    history.addAll(new Segments(lake).read(lake.metaLog().refresh().ledger().segments()));
    return history;
  }

  @Override
  public synchronized void close() {
    byNumber.clear();
    latest.clear();
  }

  public synchronized void addAll(List<LoadRecord> records) {
    for (LoadRecord record : records) {
      byNumber.put(record.number(), record);
      latest
          .computeIfAbsent(record.pipe(), pipe -> new HashMap<>())
          .put(record.file().path(), record);
      totals.put(record.pipe(), totals(record.pipe()).plus(record));
    }
  }

  public synchronized void forget(LoadRecord record) {
    byNumber.remove(record.number());
    latest.getOrDefault(record.pipe(), new HashMap<>()).remove(record.file().path(), record);
  }

  public synchronized long lastNumber() {
    return byNumber.isEmpty() ? 0 : byNumber.lastKey();
  }

  public synchronized Totals totals(String pipe) {
    return totals.getOrDefault(pipe, Totals.NONE);
  }

  public synchronized Optional<LoadRecord> latest(String pipe, String path) {
    return Optional.ofNullable(latest.getOrDefault(pipe, Map.of()).get(path));
  }

  /** Returns the first records after a number that pass the test. */
  public synchronized List<LoadRecord> after(long number, Predicate<LoadRecord> test, int most) {
    List<LoadRecord> found = new ArrayList<>();
    for (Iterator<LoadRecord> all = byNumber.tailMap(number, false).values().iterator();
        all.hasNext() && found.size() < most; ) {
      Optional.of(all.next()).filter(test).ifPresent(found::add);
    }
    return found;
  }

  /**
   * Returns whether a path is to be loaded. A file that only lies in the stage is never loaded
   * again, however old its record; an empty one does not stand in the way of its contents.
   *
   * @param listed the file as a listing saw it; null if somebody named it
   */
  public boolean admits(String pipe, String path, @Nullable StagedFile listed, long now) {
    LoadRecord last = latest(pipe, path).orElse(null);
    if (last == null) {
      return true;
    }
    boolean wasEmpty = last.file().size() == 0 && last.errors() == 0;
    boolean lapsed = now - last.time() > LoadRecord.REMEMBERED.toMillis();
    return (wasEmpty || lapsed) && !last.file().equals(listed);
  }
}
