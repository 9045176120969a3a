package io.icemirror.files.stage;

import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Deadline;
import io.icemirror.files.model.StagedFile;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Lists a stage again and again, and passes on each file that is new or has changed. It remembers
 * only so many files, and passes on the others at every listing.
 */
public final class StageWatcher {
  /** A full listing, which finds changed files too, may take one part in this many of the time. */
  private static final int FULL_LISTING_SHARE = 50;

  /** A listing also lasts while its consumer waits, which says nothing of its cost. */
  private static final Duration LONGEST_BETWEEN_FULL = Duration.ofMinutes(10);

  private final StageFiles stage;
  private final FileSelection selection;
  private final Clock clock;
  private final int mostKnown;
  private Map<String, StagedFile> known = new HashMap<>();
  private Deadline fullListing;

  public StageWatcher(StageFiles stage, FileSelection selection, Clock clock, int mostKnown) {
    this.stage = stage;
    this.selection = selection;
    this.clock = clock;
    this.mostKnown = mostKnown;
    fullListing = clock.after(Duration.ZERO);
  }

  /** Has the next listing that finds the file pass it on again, even if it has not changed. */
  public void forget(String path) {
    known.remove(path);
  }

  /** Lists once. After an exception this watcher must not be used. */
  public void list(Consumer<StagedFile> consumer) {
    Map<String, StagedFile> before = known;
    if (!fullListing.passed()) {
      stage.walkNew(selection.prefix(), known::containsKey, file -> see(file, before, consumer));
      return;
    }
    long start = clock.nanos();
    known = new HashMap<>();
    stage.walk(selection.prefix(), file -> see(file, before, consumer));
    Duration rest = clock.since(start).multipliedBy(FULL_LISTING_SHARE - 1);
    fullListing = clock.after(Collections.min(List.of(rest, LONGEST_BETWEEN_FULL)));
  }

  private void see(StagedFile file, Map<String, StagedFile> before, Consumer<StagedFile> consumer) {
    if (!file.equals(before.get(file.path())) && selection.picksUp(file.path())) {
      consumer.accept(file);
    }
    if (known.size() < mostKnown || known.containsKey(file.path())) {
      known.put(file.path(), file);
    }
  }
}
