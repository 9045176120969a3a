package io.icemirror.files.plan;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.files.load.Loader;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.PipeStatus.State;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.stage.StagedSplit;
import io.icemirror.files.store.Ledger;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.store.Submissions;
import io.icemirror.files.table.PipeTable;
import io.icemirror.files.table.Shapes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/**
 * Hands files to loaders, pipe after pipe in turn, and follows each until the log has its record.
 */
final class LoadDispatcher {
  private static final int FILES_IN_WORK = 1_000;
  private static final long BYTES_IN_WORK = 32 << 20;

  /**
   * The folder of submissions is looked at only for one that the log lacks after so many batches.
   */
  private static final int PATIENCE_IN_BATCHES = 2;

  /** Files that a loader has. */
  private record Assigned(ActivePipe pipe, PipeTable table, List<StagedSplit> files) {}

  /** Files that wait for the recorder. */
  private record Submitted(ActivePipe pipe, List<StagedSplit> files, long time) {}

  private final Lake lake;
  private final String defaultSchema;
  private final LoaderPool pool;
  private final TableInspector inspector;
  private final LoadHistory history;
  private final Submissions submissions;
  private final long retryMillis;
  private final Map<String, Assigned> assigned = new HashMap<>();
  private final Map<String, Submitted> submitted = new HashMap<>();
  private long releasedThrough;
  private long nextRejectionCheck;
  private int lastServed;

  LoadDispatcher(
      Lake lake,
      PipesConfig config,
      String defaultSchema,
      LoaderPool pool,
      TableInspector inspector,
      LoadHistory history) {
    this.lake = lake;
    this.defaultSchema = defaultSchema;
    this.pool = pool;
    this.inspector = inspector;
    this.history = history;
    submissions = new Submissions(lake);
    retryMillis =
        Math.max(
            lake.config().pollInterval().toMillis(),
            Loader.settleMillis(config, lake.config()) / 2);
  }

  /** Takes the loaders' outcomes, and lets go of the files that the history now has. */
  void takeOutcomes(long now) {
    for (Work.Outcome outcome; (outcome = pool.pollOutcome()) != null; ) {
      Assigned work = assigned.remove(outcome.id());
      if (work != null) {
        finish(work, outcome, now);
        // The log may have been quicker than the outcome.
        releasedThrough = -1;
      }
    }
    if (releasedThrough != history.lastNumber()) {
      submitted.values().forEach(waiting -> releaseRecorded(waiting.pipe(), waiting.files(), now));
      submitted.values().removeIf(waiting -> waiting.files().isEmpty());
      releasedThrough = history.lastNumber();
    }
  }

  /** Begins the looks that are due, and gives each idle loader the files of the next pipe. */
  void dispatch(
      List<ActivePipe> pipes, Definitions definitions, LogState state, Shapes shapes, long now) {
    for (int passed = 0; passed < pipes.size(); passed++) {
      int index = (lastServed + 1 + passed) % pipes.size();
      ActivePipe active = pipes.get(index);
      ResolvedPipe pipe = active.resolved();
      if (pipe == null) {
        continue;
      }
      TableLook look = active.look();
      TableLook.Ready ready = look == null ? null : look.ready();
      boolean hasWork =
          pool.idleLoaders() > 0 && active.mayTry(now) && active.queue().hasReadyBy(now);
      if (hasWork
          && look != null
          && ready != null
          && !look.expired(now)
          && active.queue().hasReadyBy(look.begun())) {
        look.use(now);
        List<StagedSplit> files =
            active
                .queue()
                .take(look.begun(), Math.max(1, pool.idleLoaders()), FILES_IN_WORK, BYTES_IN_WORK);
        assign(active, work(pipe, ready, definitions, state), ready.table(), files, now);
        lastServed = index;
        passed = -1;
      } else if ((active.wantsLook() || (hasWork && (look == null || ready != null)))
          && inspector.hasRoomFor(pipe)) {
        active.beginLook(inspector, pipe, shapes, lake.config().batchInterval(), now);
      }
    }
  }

  /** Queues the files of submissions that are gone, and that the log has no record of. */
  void requeueRejected(long now) {
    long batch = lake.config().batchInterval().toMillis();
    if (now < nextRejectionCheck
        || submitted.values().stream()
            .allMatch(waiting -> now - waiting.time() < PATIENCE_IN_BATCHES * batch)) {
      return;
    }
    nextRejectionCheck = now + batch;
    Set<String> gone = new HashSet<>(submitted.keySet());
    submissions.paths().forEach(gone::remove);
    // A submission goes only after its commit, so the log, read now, has those that were taken.
    history.follow(Ledger.of(lake.metaLog().refresh()));
    for (String path : gone) {
      Submitted rejected = Objects.requireNonNull(submitted.get(path));
      releaseRecorded(rejected.pipe(), rejected.files(), now);
      rejected.files().forEach(file -> rejected.pipe().retry(file, now));
      submitted.remove(path);
    }
  }

  private Work work(
      ResolvedPipe pipe, TableLook.Ready ready, Definitions definitions, LogState state) {
    Shapes.Logged logged = ready.logged();
    return new Work(
        UUID.randomUUID().toString(),
        state.run(),
        state.epoch(),
        history.lastNumber(),
        pipe.pipe(),
        defaultSchema,
        pipe.url(),
        pipe.format(),
        ready.table().columns(),
        definitions.evolving().contains(pipe.copy().table()),
        logged == null ? 0 : logged.id(),
        logged == null ? null : logged.shape(),
        Ledger.of(state).sequence() + 1);
  }

  private void assign(
      ActivePipe pipe, Work work, PipeTable table, List<StagedSplit> files, long now) {
    try {
      // The recorder checks only the records after those that the work has seen.
      releaseRecorded(pipe, files, now);
    } catch (RuntimeException e) {
      files.forEach(file -> pipe.retry(file, now));
      throw e;
    }
    if (!files.isEmpty()) {
      assigned.put(work.id(), new Assigned(pipe, table, files));
      pool.assign(work, List.copyOf(files));
    }
  }

  private void finish(Assigned work, Work.Outcome outcome, long now) {
    ActivePipe pipe = work.pipe();
    if (outcome.fault() != null) {
      pipe.stall(new ResolvedPipe.Halt(State.STALLED_EXECUTION_ERROR, outcome.fault()), now);
    } else if (outcome.evolution() != null) {
      pipe.evolve(new TableInspector.Need(work.table(), outcome.evolution()));
    }
    if (!outcome.ended()) {
      work.files().forEach(file -> pipe.retry(file, now));
      return;
    }
    pipe.recover();
    Set<String> unsettled = Set.copyOf(outcome.unsettled());
    Set<String> loaded = Set.copyOf(outcome.submitted());
    List<StagedSplit> waiting = new ArrayList<>();
    for (StagedSplit file : work.files()) {
      if (loaded.contains(file.stagePath())) {
        waiting.add(file);
      } else if (unsettled.contains(file.stagePath())) {
        pipe.retry(file, now + retryMillis);
      } else {
        pipe.releaseVanished(file);
      }
    }
    if (outcome.submission() != null) {
      submitted.put(outcome.submission(), new Submitted(pipe, waiting, now));
    }
  }

  /** Takes the files that are no longer due out of the list, and out of their pipe's queue. */
  private static void releaseRecorded(ActivePipe pipe, List<StagedSplit> files, long now) {
    for (Iterator<StagedSplit> each = files.iterator(); each.hasNext(); ) {
      StagedSplit file = each.next();
      if (!pipe.isDue(file, now)) {
        pipe.queue().release(file);
        each.remove();
      }
    }
  }
}
