package io.icemirror.files.plan;

import io.icemirror.core.runtime.Backoff;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.model.PipeStatus.State;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pipe, as the planner sees it. */
final class ActivePipe implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ActivePipe.class);

  private final FileQueue backlog = new FileQueue();
  private final Backoff backoff = new Backoff(Duration.ofSeconds(10));

  /** Listed files. One whose path the backlog holds stays here, as no listing tells of it again. */
  private final Map<String, StagedFile> found = new LinkedHashMap<>();

  private Pipe pipe;
  private @Nullable ResolvedPipe resolved;
  private ResolvedPipe.@Nullable Halt undefined;
  private ResolvedPipe.@Nullable Halt stall;
  private @Nullable StageLister watch;
  private long retryAt;

  ActivePipe(Pipe pipe) {
    this.pipe = pipe;
  }

  FileQueue backlog() {
    return backlog;
  }

  /** Returns the pipe, unless its stage or its format is missing. */
  @Nullable ResolvedPipe resolved() {
    return undefined == null ? resolved : null;
  }

  void define(
      Pipe newPipe,
      Definitions definitions,
      Names names,
      Function<ResolvedPipe, StageLister> watcher) {
    pipe = newPipe;
    undefined = ResolvedPipe.halt(pipe, definitions, names).orElse(null);
    ResolvedPipe next = undefined == null ? ResolvedPipe.of(pipe, definitions, names) : null;
    if (next == null
        || resolved == null
        || !pipe.autoIngest()
        || !next.url().equals(resolved.url())
        || !pipe.definition().equals(resolved.pipe().definition())) {
      close();
    }
    resolved = next;
    retryAt = 0;
    if (next != null && pipe.autoIngest() && watch == null) {
      watch = watcher.apply(next);
    }
  }

  /** Queues what the listing has found. */
  void gather(LoadHistory history, long settleMillis, long now) {
    boolean local = resolved != null && resolved.url().startsWith("file:");
    for (StagedFile file; watch != null && (file = watch.poll()) != null; ) {
      found.put(file.path(), file);
    }
    for (StagedFile file : List.copyOf(found.values())) {
      if (!backlog.holds(file.path())
          && found.remove(file.path(), file)
          && history.admits(pipe.id(), file.path(), file, now)) {
        backlog.add(
            new Work.Item(file.path(), now, false),
            file.size(),
            local ? Math.min(now, file.modified()) + settleMillis : now);
      }
    }
  }

  boolean mayTry(long now) {
    return undefined == null && !pipe.paused() && now >= retryAt;
  }

  boolean stalled() {
    return stall != null;
  }

  void stall(State state, String error, long now) {
    ResolvedPipe.Halt halt = new ResolvedPipe.Halt(state, error);
    if (!halt.equals(stall)) {
      LOG.warn("Pipe {} is {}: {}", pipe.name(), state, error);
    }
    stall = halt;
    retryAt = now + backoff.next().toMillis();
  }

  void recover() {
    stall = null;
    backoff.reset();
  }

  /** {@code trouble} is what keeps the pipe's committed rows from its table. */
  PipeStatus status(LoadHistory.Totals totals, Optional<String> trouble) {
    String listing = watch == null ? null : watch.error();
    ResolvedPipe.Halt halt =
        undefined != null
            ? undefined
            : stall != null
                ? stall
                : listing != null
                    ? new ResolvedPipe.Halt(State.STALLED_STAGE_PERMISSION_ERROR, listing)
                    : trouble
                        .map(error -> new ResolvedPipe.Halt(State.STALLED_EXECUTION_ERROR, error))
                        .orElse(null);
    Work.Item oldest = backlog.oldest().orElse(null);
    LoadRecord last = totals.lastLoaded();
    return new PipeStatus(
        pipe.id(),
        pipe.paused() ? State.PAUSED : halt == null ? State.RUNNING : halt.state(),
        backlog.size(),
        oldest == null ? null : oldest.path(),
        oldest == null ? 0 : oldest.received(),
        last == null ? null : last.file().path(),
        last == null ? 0 : last.time(),
        totals.lastErrorTime(),
        totals.loadedFiles(),
        totals.failedFiles(),
        totals.rows(),
        halt == null ? null : halt.error());
  }

  @Override
  public void close() {
    if (watch != null) {
      watch.close();
      watch = null;
    }
  }
}
