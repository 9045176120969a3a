package io.icemirror.files.store;

import io.icemirror.core.control.Mailbox;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.storage.Layout;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The folder of {@link Submission}s. Each stays until it is logged or rejected. Thread-safe. */
public final class Submissions {
  private static final String FOLDER = "pipes/submitted";

  private final Lake lake;
  private final Mailbox<Submission> mailbox;

  public Submissions(Lake lake) {
    this.lake = lake;
    mailbox = new Mailbox<>(lake.store(), lake.clock(), FOLDER, Submission.class);
  }

  /** Returns the submission's path, once it is durable. */
  public String add(Submission submission) {
    String path = "%s/%d-%s.json".formatted(FOLDER, lake.clock().millis(), Layout.randomName());
    lake.store().write(path, submission);
    return path;
  }

  /** Returns the paths, oldest first. */
  public List<String> paths() {
    return mailbox.paths();
  }

  /** Returns the submission; empty if it is gone, or has been set aside as unreadable. */
  public Optional<Submission> read(String path) {
    // The mailbox refuses large documents, and a load of many wide Iceberg files is one.
    try {
      return lake.store().read(path, Submission.class);
    } catch (MirrorException e) {
      return mailbox.read(path);
    }
  }

  public void remove(Collection<String> paths) {
    lake.store().parallel().forEach(paths, lake.store()::delete);
  }
}
