package io.icemirror.duckdb;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.TableLog;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Replaces the copies of a remote log's files that vanish or change while views name them. */
public final class CopyWatch {

  private static final long BYTES_PER_LOOK = 64 << 20;

  /** When each copy that has been tested was written, by its file's id. */
  private Map<Long, Long> tested = new HashMap<>();

  void look(Lake lake, ParquetFiles files) {
    if (!files.areCopied()) {
      return;
    }

    Map<Long, Long> sound = new HashMap<>();
    long room = BYTES_PER_LOOK;
    for (TableLog table : lake.metaLog().refresh().tables().values()) {
      for (LogFile file : table.files()) {
        long written = files.copy(file).toFile().lastModified();
        Long before = tested.get(file.id());
        if (before != null ? before != written : written != 0 && room > 0) {
          room -= file.bytes();
          files.fetch(files.unusable(Stream.of(file)));
          sound.put(file.id(), files.copy(file).toFile().lastModified());
        } else if (before != null) {
          sound.put(file.id(), before);
        }
      }
    }
    tested = sound;
  }
}
