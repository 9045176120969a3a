package io.icemirror.files.stage;

import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.StagedFile;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;

/**
 * A file on its way to a loader, as the split that Flink assigns. Its id is its path in the stage,
 * which Flink's {@link Path} would not keep exactly.
 */
public final class StagedSplit extends FileSourceSplit {
  private static final long serialVersionUID = 1L;

  private final long received;
  private final boolean named;
  private final long retried;

  public StagedSplit(FileSourceSplit file, long received, boolean named, long retried) {
    super(
        file.splitId(),
        file.path(),
        0,
        file.length(),
        file.fileModificationTime(),
        file.fileSize());
    this.received = received;
    this.named = named;
    this.retried = retried;
  }

  /** Returns a file that a listing found. It may vanish without a record. */
  public static StagedSplit listed(String url, StagedFile file, long now) {
    return new StagedSplit(whole(url, file), now, false, 0);
  }

  /** Returns a file that somebody asked for, of unknown size. */
  public static StagedSplit askedFor(String url, String path, long received, long retried) {
    return new StagedSplit(whole(url, new StagedFile(path, 0, 0)), received, true, retried);
  }

  public String stagePath() {
    return splitId();
  }

  /** Returns when the pipe learned of the file, in milliseconds since 1970. */
  public long received() {
    return received;
  }

  public boolean named() {
    return named;
  }

  /** Returns the number of the failure that is to be tried again; 0 if there is none. */
  public long retried() {
    return retried;
  }

  /** Returns whether the file is still to be loaded, given the latest record of its path. */
  public boolean isDueAfter(LoadRecord latest, long now) {
    StagedFile listed =
        named ? null : new StagedFile(stagePath(), fileSize(), fileModificationTime());
    boolean ownRecord = latest.received() == received;
    return latest.number() == retried || (!ownRecord && latest.admits(listed, now));
  }

  /** Returns the part that Flink's serializer takes, which refuses subclasses. */
  public FileSourceSplit asPlainSplit() {
    return new FileSourceSplit(splitId(), path(), 0, length(), fileModificationTime(), fileSize());
  }

  private static FileSourceSplit whole(String url, StagedFile file) {
    return new FileSourceSplit(
        file.path(), new Path(url + file.path()), 0, file.size(), file.modified(), file.size());
  }
}
