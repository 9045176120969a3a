package io.icemirror.files.plan;

import io.icemirror.files.stage.StagedSplit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files of one pipe that the log has no record of yet. */
final class FileQueue {
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();

  /** The waiting files, and those that are being loaded or have been submitted. */
  private final Map<String, StagedSplit> held = new LinkedHashMap<>();

  private record Waiting(StagedSplit file, long readyAt) {}

  /** Queues a file, unless its path is queued or on its way already. */
  void add(StagedSplit file, long readyAt) {
    if (held.putIfAbsent(file.stagePath(), file) == null) {
      retry(file, readyAt);
    }
  }

  /** Queues a file that was handed out and not loaded. */
  void retry(StagedSplit file, long readyAt) {
    waiting.put(file.stagePath(), new Waiting(file, readyAt));
  }

  /** Forgets a file that was handed out. */
  void release(StagedSplit file) {
    held.remove(file.stagePath());
  }

  boolean holds(String path) {
    return held.containsKey(path);
  }

  int size() {
    return held.size();
  }

  Optional<StagedSplit> oldest() {
    return held.values().stream().findFirst();
  }

  boolean hasReadyBy(long time) {
    return waiting.values().stream().anyMatch(file -> file.readyAt() <= time);
  }

  /** Hands out one loader's share of the files that were ready by a time, within two limits. */
  List<StagedSplit> take(long time, int loaders, int mostFiles, long mostBytes) {
    List<StagedSplit> taken = new ArrayList<>();
    int share = Math.min(mostFiles, (waiting.size() + loaders - 1) / loaders);
    long bytes = 0;
    for (Iterator<Waiting> files = waiting.values().iterator();
        files.hasNext() && taken.size() < share; ) {
      Waiting next = files.next();
      if (next.readyAt() <= time) {
        bytes += next.file().length();
        if (bytes > mostBytes && !taken.isEmpty()) {
          break;
        }
        taken.add(next.file());
        files.remove();
      }
    }
    return taken;
  }
}
