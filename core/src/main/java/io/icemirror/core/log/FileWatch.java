package io.icemirror.core.log;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.storage.Layout;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Remembers which data files have been tested, and notices when one vanishes or is written to. */
public final class FileWatch {
  private final Lake lake;
  private final Set<Long> tested = ConcurrentHashMap.newKeySet();

  /** When each file was last written, by its id, as of the last look at it. */
  private final Map<Long, Long> written = new ConcurrentHashMap<>();

  public FileWatch(Lake lake) {
    this.lake = lake;
  }

  public boolean isTested(LogFile file) {
    return tested.contains(file.id());
  }

  /** Reads the files, and returns those that are damaged or gone. */
  public List<LogFile> test(Collection<LogFile> files) {
    lake.store().parallel().forEach(files, this::test);
    return files.stream().filter(file -> !isTested(file)).toList();
  }

  private void test(LogFile file) {
    tested.remove(file.id());
    if (lake.store().isLocal()) {
      written.put(file.id(), new File(lake.locate(file.path())).lastModified());
    }
    if (Damage.problem(lake, file).isEmpty()) {
      tested.add(file.id());
    }
  }

  /** Lists the storage, and returns the state's files that are missing or have been written to. */
  public List<LogFile> suspects(LogState state) {
    Map<String, Long> present = lake.store().list(Layout.DATA);
    Set<Long> current = new HashSet<>();
    List<LogFile> suspects = new ArrayList<>();
    for (TableLog log : state.tables().values()) {
      for (LogFile file : log.files()) {
        current.add(file.id());
        Long time = present.get(file.path());
        Long before = time == null ? null : written.put(file.id(), time);
        if (time == null || (before != null && !before.equals(time))) {
          tested.remove(file.id());
          suspects.add(file);
        }
      }
    }
    tested.retainAll(current);
    written.keySet().retainAll(current);
    return suspects;
  }
}
