package io.icemirror.files.plan;

import io.icemirror.core.log.Lake;
import io.icemirror.core.runtime.Loop;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.stage.StageFiles;
import io.icemirror.files.stage.StageWatcher;
import io.icemirror.files.stage.StagedSplit;
import io.icemirror.files.store.Baselines;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.store.StagedFileSet;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Lists one pipe's stage on a thread of its own, so that a slow stage holds up no other. A listing
 * waits while the planner has no room for its files.
 */
final class StageLister implements AutoCloseable {
  /** A listing rests this many times as long as it took. */
  private static final int REST = 3;

  private static final int MOST_FOUND = 10_000;

  /** Files beyond this number cost a look-up in the history at each listing. */
  private static final int MOST_KNOWN = 200_000;

  private final BlockingQueue<StagedSplit> found = new LinkedBlockingQueue<>(MOST_FOUND);
  private final Queue<String> vanished = new ConcurrentLinkedQueue<>();
  private final ResolvedPipe pipe;
  private final Lake lake;
  private final PipesConfig config;
  private final LoadHistory history;
  private final Loop loop;

  // Only the loop's thread uses these.
  private StagedFileSet baseline = new StagedFileSet();
  private @Nullable StageFiles stage;
  private @Nullable StageWatcher watcher;

  StageLister(ResolvedPipe pipe, Lake lake, PipesConfig config, LoadHistory history) {
    this.pipe = pipe;
    this.lake = lake;
    this.config = config;
    this.history = history;
    loop =
        new Loop(
                "listing for pipe " + pipe.pipe().name(),
                Duration.ofSeconds(10),
                lake::status,
                this::list)
            .finishingWith(this::closeStage);
    loop.start();
  }

  @Nullable StagedSplit poll() {
    return found.poll();
  }

  /** Notes that a listed file was gone when its load began. It may come back unchanged. */
  void noteVanished(String path) {
    vanished.add(path);
  }

  @Nullable String error() {
    return loop.failure();
  }

  @Override
  public void close() {
    loop.stop();
  }

  private Duration list() {
    long start = lake.clock().nanos();
    try {
      for (String path; (path = vanished.poll()) != null; ) {
        watcher().forget(path);
      }
      watcher().list(this::offer);
    } catch (RuntimeException | Error e) {
      closeStage();
      throw e;
    }
    long took = lake.clock().since(start).toMillis();
    Duration batch = lake.config().batchInterval();
    // Each listing of a bucket is paid for.
    Duration interval = pipe.url().startsWith("s3:") ? batch : lake.config().pollInterval();
    return Duration.ofMillis(
        Math.max(interval.toMillis(), Math.min(batch.toMillis(), took * REST)));
  }

  private void offer(StagedFile file) {
    long now = lake.clock().millis();
    if (!baseline.contains(file) && history.admits(pipe.pipe().id(), file.path(), file, now)) {
      try {
        found.put(StagedSplit.listed(pipe.url(), file, now));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("The listing was stopped", e);
      }
    }
  }

  private StageWatcher watcher() {
    if (watcher == null) {
      new Baselines(lake).read(pipe.pipe().id(), baseline::add);
      stage = StageFiles.of(pipe.url(), config, lake.config(), lake.clock());
      watcher = new StageWatcher(stage, pipe.selection(), lake.clock(), MOST_KNOWN);
    }
    return watcher;
  }

  private void closeStage() {
    try (StageFiles closing = stage;
        StagedFileSet forgotten = baseline) {
      stage = null;
      watcher = null;
      baseline = new StagedFileSet();
    }
  }
}
