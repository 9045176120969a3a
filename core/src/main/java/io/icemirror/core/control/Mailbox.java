package io.icemirror.core.control;

import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.DurableFile;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.Store;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder in which others leave documents for the job. One that cannot be understood is moved to
 * {@code set-aside/} with a notice, so that it stops nothing. Thread-safe.
 */
public final class Mailbox<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);
  private static final String SUFFIX = ".json";

  private final Store store;
  private final Notices notices;
  private final String folder;
  private final Class<T> type;

  public Mailbox(Store store, Clock clock, String folder, Class<T> type) {
    this.notices = new Notices(store, clock);
    this.store = store;
    this.folder = folder;
    this.type = type;
  }

  /** Returns the paths of the files by name, but for hidden ones and those still being written. */
  public List<String> paths() {
    return store.list(folder).keySet().stream()
        .filter(path -> !path.endsWith(Layout.TEMPORARY) && !Layout.fileName(path).startsWith("."))
        .toList();
  }

  /** Returns the document; empty if it is gone, or has just been set aside. */
  public Optional<T> read(String path) {
    return read(path, problem -> setAside(path, problem));
  }

  /** Moves nothing. It is for commands, which may understand less than the job does. */
  Optional<T> peek(String path) {
    return read(path, problem -> {});
  }

  private Optional<T> read(String path, Consumer<String> unsound) {
    File local = new File(store.locate(path));
    if (!path.endsWith(SUFFIX) || path.lastIndexOf('/') != folder.length()) {
      unsound.accept("it does not belong there");
    } else if (store.isLocal() && !local.canRead() && local.exists()) {
      unsound.accept("the job's user may not read it");
    } else {
      return store.readIfSound(path, type, unsound);
    }
    return Optional.empty();
  }

  private void setAside(String path, String problem) {
    String aside = Layout.SET_ASIDE + "/" + path;
    try {
      move(store.locate(path), store.locate(aside));
    } catch (IOException | RuntimeException e) {
      // Another reader was quicker, or will try again. Until then the file is only passed over.
      LOG.debug("Cannot move {} to {}", path, aside, e);
      return;
    }
    notices.post(
        "%s was not acted on, and is now %s: %s. If a command wrote it, repeat that command with the job's version of icemirror."
            .formatted(path, aside, problem));
  }

  private void move(String from, String to) throws IOException {
    if (store.isLocal()) {
      DurableFile.createFolder(Path.of(to.substring(0, to.lastIndexOf('/'))));
      Files.move(Path.of(from), Path.of(to), StandardCopyOption.ATOMIC_MOVE);
      return;
    }
    try (InputStream in = store.io().newInputFile(from).newStream()) {
      // A document that is gone must fail before its copy is begun.
      byte[] start = in.readNBytes(1);
      try (OutputStream out = store.io().newOutputFile(to).createOrOverwrite()) {
        out.write(start);
        in.transferTo(out);
      }
    }
    store.io().deleteFile(from);
  }
}
