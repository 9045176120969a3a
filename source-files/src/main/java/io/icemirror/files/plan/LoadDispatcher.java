package io.icemirror.files.plan;

import io.icemirror.core.model.MirrorException;
import io.icemirror.files.load.Mapping;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.PipeStatus.State;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.Evolution;
import io.icemirror.files.table.PipeTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Hands files to loaders, pipe after pipe in turn, and takes their results back. */
final class LoadDispatcher {
  private static final int FILES_IN_WORK = 1_000;
  private static final long BYTES_IN_WORK = 32 << 20;

  private final LoaderPool pool;
  private final TableAccess tables;
  private final Shapes shapes;
  private final String defaultSchema;
  private final long epoch;
  private final long retryMillis;
  private final Map<String, Out> out = new HashMap<>();
  private long generation;
  private int turn;

  /** Work that a loader has. */
  record Out(ActivePipe lane, ResolvedPipe pipe, PipeTable table, Work work) {}

  LoadDispatcher(
      LoaderPool pool,
      TableAccess tables,
      Shapes shapes,
      String defaultSchema,
      long epoch,
      long retryMillis) {
    this.pool = pool;
    this.tables = tables;
    this.shapes = shapes;
    this.defaultSchema = defaultSchema;
    this.epoch = epoch;
    this.retryMillis = retryMillis;
    generation = pool.generation();
  }

  /** Looks at a pipe's table and brings the log's in step; or else stalls the pipe. */
  Optional<PipeTable> inspect(ActivePipe lane, ResolvedPipe pipe, long now) {
    State failure = State.STALLED_EXECUTION_ERROR;
    try {
      PipeTable table = tables.find(pipe).orElse(null);
      if (table == null) {
        lane.stall(
            State.STOPPED_MISSING_TABLE,
            "Table %s does not exist. The pipe goes on once it does."
                .formatted(pipe.copy().table()),
            now);
        return Optional.empty();
      }
      failure = State.STALLED_COMPILATION_ERROR;
      if (!pipe.pipe().iceberg()) {
        shapes.fit(table);
      }
      Mapping.check(pipe.copy(), pipe.format(), table.columns());
      return Optional.of(table);
    } catch (RuntimeException e) {
      lane.stall(failure, MirrorException.describe(e), now);
      return Optional.empty();
    }
  }

  void dispatch(List<ActivePipe> lanes, Definitions definitions, long batch, long now) {
    if (generation != pool.generation()) {
      generation = pool.generation();
      out.values().forEach(lost -> retry(lost, now));
      out.clear();
    }
    // A table is looked at after its files were seen, so that an ALTER before them is never missed.
    Map<ActivePipe, Optional<PipeTable>> fresh = new HashMap<>();
    for (int passed = 0; passed < lanes.size() && out.size() < pool.loaders(); passed++) {
      turn = (turn + 1) % lanes.size();
      ActivePipe lane = lanes.get(turn);
      ResolvedPipe pipe = lane.resolved();
      if (pipe != null && lane.mayTry(now) && lane.backlog().hasReady(now)) {
        Optional<PipeTable> table = fresh.computeIfAbsent(lane, same -> inspect(lane, pipe, now));
        if (table.isPresent()) {
          assign(
              lane,
              pipe,
              table.get(),
              definitions.evolving().contains(pipe.copy().table()),
              batch,
              now);
          passed = -1;
        }
      }
    }
  }

  /** Returns the work of a result that has files to commit; the others are queued again. */
  Optional<Out> finish(Work.Result result, long now) {
    Out done = out.remove(result.id());
    if (done == null) {
      return Optional.empty();
    }
    if (result.fault() != null) {
      done.lane().stall(State.STALLED_EXECUTION_ERROR, result.fault(), now);
      retry(done, now);
      return Optional.empty();
    }
    if (result.evolution() != null) {
      evolve(done, result.evolution(), now);
      retry(done, now);
      return Optional.empty();
    }
    done.lane().recover();
    Set<String> recorded =
        result.records().stream().map(record -> record.file().path()).collect(Collectors.toSet());
    for (Work.Item item : done.work().items()) {
      if (result.unsettled().contains(item.path())) {
        done.lane().backlog().retry(item, now + retryMillis);
      } else if (!recorded.contains(item.path())) {
        done.lane().backlog().release(item.path());
      }
    }
    return recorded.isEmpty() ? Optional.empty() : Optional.of(done);
  }

  private void assign(
      ActivePipe lane, ResolvedPipe pipe, PipeTable table, boolean evolves, long batch, long now) {
    Shapes.Logged logged = pipe.pipe().iceberg() ? null : shapes.fit(table);
    Work work =
        new Work(
            UUID.randomUUID().toString(),
            epoch,
            pipe.pipe(),
            defaultSchema,
            pipe.url(),
            pipe.format(),
            table.columns(),
            evolves,
            logged == null ? 0 : logged.id(),
            logged == null ? null : logged.shape(),
            batch,
            lane.backlog().take(now, pool.loaders() - out.size(), FILES_IN_WORK, BYTES_IN_WORK));
    out.put(work.id(), new Out(lane, pipe, table, work));
    pool.assign(work);
  }

  private void evolve(Out done, Evolution evolution, long now) {
    try {
      // If other work has changed the table meanwhile, the next try finds what is still missing.
      if (tables.find(done.pipe()).equals(Optional.of(done.table()))) {
        tables.evolve(done.pipe(), done.table(), evolution);
      }
    } catch (RuntimeException e) {
      done.lane()
          .stall(
              State.STALLED_EXECUTION_ERROR,
              "Cannot evolve the table: " + MirrorException.describe(e),
              now);
    }
  }

  private static void retry(Out lost, long now) {
    lost.work().items().forEach(item -> lost.lane().backlog().retry(item, now));
  }
}
