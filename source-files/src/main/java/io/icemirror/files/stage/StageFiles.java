package io.icemirror.files.stage;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The files under one URL. Faults of the storage are {@link MirrorException}s. */
public interface StageFiles extends AutoCloseable {
  /** Passes on the files whose paths start with the prefix, without holding them. */
  void walk(String prefix, Consumer<StagedFile> consumer);

  /** As {@link #walk}, but may leave out known paths if that is cheaper. */
  default void walkNew(String prefix, Predicate<String> known, Consumer<StagedFile> consumer) {
    walk(prefix, consumer);
  }

  /** Returns all that {@link #walk} finds, for a command. */
  default List<StagedFile> list(String prefix) {
    List<StagedFile> files = new ArrayList<>();
    walk(prefix, files::add);
    return files;
  }

  Optional<StagedFile> stat(String path);

  InputStream open(String path) throws IOException;

  /** Returns the file itself if the stage is a local folder, where files appear bit by bit. */
  Optional<Path> local(String path);

  @Override
  void close();

  /** Opens a stage, which must lie where the configuration allows. */
  static StageFiles of(String url, PipesConfig config, LogConfig log, Clock clock) {
    Locations.requireAllowed(url, config.allowedLocations());
    return url.startsWith(Locations.FILE)
        ? new LocalFiles(Locations.folder(url), clock)
        : new S3Files(url, config, log);
  }
}
