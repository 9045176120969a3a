package io.icemirror.files.plan;

import io.icemirror.files.load.Work;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files of one pipe that the log has no record of yet. */
final class FileQueue {
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();
  private final Map<String, Work.Item> held = new LinkedHashMap<>();

  private record Waiting(Work.Item item, long size, long notBefore) {}

  /** Queues a file, unless it is queued or on its way already. */
  void add(Work.Item item, long size, long notBefore) {
    if (held.putIfAbsent(item.path(), item) == null) {
      waiting.put(item.path(), new Waiting(item, size, notBefore));
    }
  }

  /** Queues a file that was handed out and not loaded. */
  void retry(Work.Item item, long notBefore) {
    waiting.put(item.path(), new Waiting(item, 0, notBefore));
  }

  void release(String path) {
    held.remove(path);
  }

  boolean holds(String path) {
    return held.containsKey(path);
  }

  int size() {
    return held.size();
  }

  Optional<Work.Item> oldest() {
    return held.values().stream().findFirst();
  }

  boolean hasReady(long now) {
    return waiting.values().stream().anyMatch(file -> file.notBefore() <= now);
  }

  /** Hands out files that are ready: one at least, and then up to so many and so many bytes. */
  List<Work.Item> take(long now, int loaders, int mostFiles, long mostBytes) {
    List<Work.Item> items = new ArrayList<>();
    int share = Math.min(mostFiles, (waiting.size() + loaders - 1) / loaders);
    long bytes = 0;
    for (Iterator<Waiting> files = waiting.values().iterator();
        files.hasNext() && items.size() < share; ) {
      Waiting file = files.next();
      if (file.notBefore() <= now) {
        bytes += file.size();
        if (bytes > mostBytes && !items.isEmpty()) {
          break;
        }
        items.add(file.item());
        files.remove();
      }
    }
    return items;
  }
}
