package io.icemirror.files.stage;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The files under one URL. Faults of the storage are {@link MirrorException}s. */
public interface StageFiles extends AutoCloseable {
  /** Returns the files whose paths start with the prefix. */
  List<StagedFile> list(String prefix);

  /** As {@link #list}, but may leave out known paths if that is cheaper. */
  default List<StagedFile> listNew(String prefix, Predicate<String> known) {
    return list(prefix);
  }

  Optional<StagedFile> stat(String path);

  InputStream open(String path) throws IOException;

  /** Returns the file itself if the stage is a local folder, where files appear bit by bit. */
  Optional<Path> local(String path);

  @Override
  void close();

  /** Opens a stage, which must lie where the configuration allows. */
  static StageFiles of(String url, PipesConfig config, LogConfig log) {
    Locations.requireAllowed(url, config.allowedLocations());
    return url.startsWith(Locations.FILE)
        ? new LocalFiles(Locations.folder(url))
        : new S3Files(url, config, log);
  }
}
