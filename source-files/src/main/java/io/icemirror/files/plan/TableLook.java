package io.icemirror.files.plan;

import io.icemirror.core.model.MirrorException;
import io.icemirror.files.load.Mapping;
import io.icemirror.files.model.PipeStatus.State;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.PipeTable;
import io.icemirror.files.table.Shapes;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the columns of a pipe's table, from when it is asked for until files are loaded
 * with those columns. It serves only the files that were ready when it began, so an ALTER that came
 * before a file is never missed.
 *
 * <p>If the log has other columns, they go to the recorder as a {@code Submission.Columns}, and the
 * look is ready only once the log has them.
 */
final class TableLook {
  /** A submission of columns is repeated after this many batches, in case it was lost. */
  private static final int PATIENCE_IN_BATCHES = 10;

  /** Where a look stands. */
  sealed interface Progress {}

  /** The target has not answered yet, or the log does not have the columns yet. */
  record Pending() implements Progress {}

  /** The log's shape of the table has changed since the look began, so a new look is needed. */
  record Outdated() implements Progress {}

  /** The pipe cannot load into the table. */
  record Halted(ResolvedPipe.Halt halt) implements Progress {}

  /** Files can be loaded. {@code logged} is null for an Iceberg table. */
  record Ready(PipeTable table, Shapes.@Nullable Logged logged) implements Progress {}

  private final ResolvedPipe pipe;
  private final Future<Optional<TableInspector.Sighting>> answer;
  private final long begun;
  private final boolean evolves;
  private final long batchMillis;
  private @Nullable Ready ready;
  private long submitAt;
  private long expiry = Long.MAX_VALUE;

  TableLook(
      ResolvedPipe pipe,
      Future<Optional<TableInspector.Sighting>> answer,
      long begun,
      boolean evolves,
      Duration batchInterval) {
    this.pipe = pipe;
    this.answer = answer;
    this.begun = begun;
    this.evolves = evolves;
    this.batchMillis = batchInterval.toMillis();
  }

  long begun() {
    return begun;
  }

  boolean evolves() {
    return evolves;
  }

  /** Returns the table, once {@link #advance} has found it ready. */
  @Nullable Ready ready() {
    return ready;
  }

  /** A look waits for its first use however long that takes, and then serves for one batch. */
  void use(long now) {
    expiry = Math.min(expiry, now + batchMillis);
  }

  boolean expired(long now) {
    return now > expiry;
  }

  /** Never blocks on the table. {@code submit} is given columns that the log has to learn first. */
  Progress advance(Shapes shapes, Consumer<TableInspector.Sighting> submit, long now) {
    if (!answer.isDone()) {
      return new Pending();
    }
    TableInspector.Sighting seen;
    try {
      seen = answer.get().orElse(null);
    } catch (ExecutionException e) {
      return halted(State.STALLED_EXECUTION_ERROR, MirrorException.describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Pending();
    }
    if (seen == null) {
      return halted(
          State.STOPPED_MISSING_TABLE,
          "Table %s does not exist. The pipe goes on once it does.".formatted(pipe.copy().table()));
    }
    try {
      Shapes.Logged logged =
          pipe.pipe().iceberg() ? null : shapes.fitting(seen.table()).orElse(null);
      if (pipe.pipe().iceberg() || logged != null) {
        Mapping.check(pipe.copy(), pipe.format(), seen.table().columns());
        ready = new Ready(seen.table(), logged);
        return ready;
      }
    } catch (RuntimeException e) {
      return halted(State.STALLED_COMPILATION_ERROR, MirrorException.describe(e));
    }
    if (shapes.version(seen.table()) != seen.version()) {
      return new Outdated();
    }
    if (now >= submitAt) {
      submit.accept(seen);
      submitAt = now + PATIENCE_IN_BATCHES * batchMillis;
    }
    return new Pending();
  }

  private static Halted halted(State state, String error) {
    return new Halted(new ResolvedPipe.Halt(state, error));
  }
}
