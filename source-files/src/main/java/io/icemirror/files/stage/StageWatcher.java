package io.icemirror.files.stage;

import io.icemirror.files.model.StagedFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.core.fs.Path;

/**
 * Lists a stage again and again, and gives a split for each file that is new or has changed. A
 * split's id is the file's path in the stage.
 */
public final class StageWatcher implements FileEnumerator {
  /** A full listing, which finds changed files too, may take one part in this many of the time. */
  private static final int FULL_LISTING_SHARE = 50;

  private final StageFiles stage;
  private final FileSelection selection;
  private Map<String, StagedFile> known = new HashMap<>();
  private long nextFullListing = System.nanoTime();

  /** {@code baseline} are the files that were there before the pipe. */
  public StageWatcher(StageFiles stage, FileSelection selection, List<StagedFile> baseline) {
    this.stage = stage;
    this.selection = selection;
    baseline.forEach(file -> known.put(file.path(), file));
  }

  /** Takes the stage's URL as the one path. */
  @Override
  public Collection<FileSourceSplit> enumerateSplits(Path[] paths, int minDesiredSplits) {
    long start = System.nanoTime();
    boolean full = start - nextFullListing >= 0;
    List<StagedFile> files =
        full
            ? stage.list(selection.prefix())
            : stage.listNew(selection.prefix(), known::containsKey);
    Map<String, StagedFile> before = known;
    if (full) {
      nextFullListing = start + (System.nanoTime() - start) * FULL_LISTING_SHARE;
      known = new HashMap<>();
    }
    List<FileSourceSplit> splits = new ArrayList<>();
    for (StagedFile file : files) {
      if (!file.equals(before.get(file.path())) && selection.picksUp(file.path())) {
        splits.add(
            new FileSourceSplit(
                file.path(),
                new Path(paths[0] + "/" + file.path()),
                0,
                file.size(),
                file.modified(),
                file.size()));
      }
      known.put(file.path(), file);
    }
    return splits;
  }
}
