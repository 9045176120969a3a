package io.icemirror.core.apply;

import io.icemirror.core.control.Requests;
import io.icemirror.core.log.Damage;
import io.icemirror.core.log.FileWatch;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.plan.TableStep;
import io.icemirror.core.plan.ViewPlan;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps damaged files from the target. A file is tested before a view first shows it, and again
 * just before its rows go into a table. In between, a listing shows whether it has been touched.
 */
final class FileGuard {
  private static final Logger LOG = LoggerFactory.getLogger(FileGuard.class);

  /** After a start no history is tested yet, and all of it would keep the target waiting. */
  private static final long HISTORY_BYTES_PER_WRITE = 64 << 20;

  private static final Duration LOCAL_PAUSE = Duration.ofSeconds(1);
  private static final Duration REMOTE_PAUSE = Duration.ofMinutes(1);

  /** A listing of many files takes no more than one part in this many of the applier's time. */
  private static final int PAUSE_PER_LISTING = 100;

  private final Lake lake;
  private final FileWatch watch;
  private final boolean readsInPlace;
  private final Set<String> reports = new HashSet<>();
  private long nextListing;

  FileGuard(Lake lake, boolean readsAhead) {
    this.nextListing = lake.clock().nanos();
    this.lake = lake;
    this.watch = new FileWatch(lake);
    // A target that copies remote files tests its copies, which spares a second download.
    this.readsInPlace = lake.store().isLocal() || readsAhead;
  }

  /**
   * Returns whether a write may read these files. If not, the damage has been reported, unless the
   * files have left the log meanwhile.
   */
  boolean admits(LogState log, List<TableStep> steps, ViewPlan views) {
    if (!readsInPlace) {
      return true;
    }
    Set<LogFile> files = new LinkedHashSet<>();
    steps.forEach(step -> step.delta().slices().forEach(slice -> files.add(slice.file())));
    long room = HISTORY_BYTES_PER_WRITE;
    for (ViewPlan.Views view : views.tables()) {
      for (Slice slice : view.pending().slices()) {
        if (!watch.isTested(slice.file())) {
          files.add(slice.file());
        }
      }
      for (Slice slice : view.history()) {
        if (!watch.isTested(slice.file()) && slice.file().bytes() <= room) {
          room -= files.add(slice.file()) ? slice.file().bytes() : 0;
        }
      }
    }
    List<LogFile> damaged = watch.test(files);
    if (!damaged.isEmpty()) {
      report(log, damaged);
    }
    return damaged.isEmpty();
  }

  /**
   * Reports the files together with all that a listing shows, since each loss that is found later
   * may cost another snapshot. Returns whether any is really lost.
   */
  boolean report(LogState log, Collection<LogFile> suspects) {
    Set<LogFile> all = new LinkedHashSet<>(suspects);
    all.addAll(watch.suspects(log));
    return reports.addAll(Damage.report(lake, all));
  }

  /**
   * Returns whether the applier must wait until the log has given up some files.
   *
   * @param asked whether someone is about to rely on the target
   */
  boolean awaitsRepair(LogState log, List<Requests.Pending> requests, boolean asked) {
    reports.retainAll(requests.stream().map(Requests.Pending::id).toList());
    long start = lake.clock().nanos();
    if (reports.isEmpty() && (start - nextListing >= 0 || (asked && lake.store().isLocal()))) {
      try {
        report(log, List.of());
      } catch (MirrorException e) {
        LOG.warn("Cannot look for damaged files: {}", e.getMessage());
      }
      long pause = (lake.store().isLocal() ? LOCAL_PAUSE : REMOTE_PAUSE).toNanos();
      long took = lake.clock().nanos() - start;
      nextListing =
          start + Math.max(pause, Math.min(REMOTE_PAUSE.toNanos(), PAUSE_PER_LISTING * took));
    }
    return !reports.isEmpty();
  }
}
