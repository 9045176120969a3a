package io.icemirror.files.plan;

import io.icemirror.core.log.Lake;
import io.icemirror.core.runtime.Loop;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.stage.StageFiles;
import io.icemirror.files.stage.StageWatcher;
import io.icemirror.files.store.Inbox;
import io.icemirror.files.store.ResolvedPipe;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** Lists one pipe's stage on a thread of its own, so that a slow stage holds up no other. */
final class StageLister implements AutoCloseable {
  /** A listing rests this many times as long as it took. */
  private static final int REST = 3;

  private final Queue<StagedFile> found = new ConcurrentLinkedQueue<>();
  private final ResolvedPipe pipe;
  private final Lake lake;
  private final PipesConfig config;
  private final Loop loop;

  // Guarded by this, since another thread closes the stage.
  private @Nullable StageFiles stage;
  private @Nullable StageWatcher watcher;
  private boolean closed;

  StageLister(ResolvedPipe pipe, Lake lake, PipesConfig config) {
    this.pipe = pipe;
    this.lake = lake;
    this.config = config;
    loop =
        new Loop(
            "listing for pipe " + pipe.pipe().name(),
            Duration.ofSeconds(10),
            lake::status,
            this::list);
    loop.start();
  }

  @Nullable StagedFile poll() {
    return found.poll();
  }

  @Nullable String error() {
    return loop.failure();
  }

  @Override
  public void close() {
    loop.stop();
    synchronized (this) {
      closed = true;
      closeStage();
    }
  }

  private Duration list() throws InterruptedException {
    long start = System.nanoTime();
    try {
      for (FileSourceSplit split :
          watcher().enumerateSplits(new Path[] {new Path(pipe.url())}, 1)) {
        found.add(new StagedFile(split.splitId(), split.fileSize(), split.fileModificationTime()));
      }
    } catch (RuntimeException | Error e) {
      // The watcher may have taken files for known that were never handed on.
      closeStage();
      throw e;
    }
    long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    Duration batch = lake.config().batchInterval();
    // Each listing of a bucket is paid for.
    Duration interval = pipe.url().startsWith("s3:") ? batch : lake.config().pollInterval();
    return Duration.ofMillis(
        Math.max(interval.toMillis(), Math.min(batch.toMillis(), took * REST)));
  }

  private synchronized StageWatcher watcher() throws InterruptedException {
    if (closed) {
      throw new InterruptedException();
    }
    if (watcher == null) {
      stage = StageFiles.of(pipe.url(), config, lake.config());
      watcher =
          new StageWatcher(stage, pipe.selection(), new Inbox(lake).baseline(pipe.pipe().id()));
    }
    return watcher;
  }

  private synchronized void closeStage() {
    StageFiles closing = stage;
    stage = null;
    watcher = null;
    if (closing != null) {
      closing.close();
    }
  }
}
