package io.icemirror.operators.pipes;

import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.files.load.Loader;
import io.icemirror.files.load.Work;
import io.icemirror.files.stage.StagedSplit;
import io.icemirror.operators.common.LazyLake;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/**
 * One loader. It runs {@link Loader} on a thread of its own, which it starts at its first work, and
 * sends each outcome to the {@link PipeEnumerator}. No failure of a load fails the task, since no
 * checkpoint is taken while a task restarts.
 */
final class PipeReader implements SourceReader<Void, StagedSplit> {
  private record Assignment(Work work, List<StagedSplit> files) {}

  private final SourceReaderContext context;
  private final PipeSource source;
  private final LazyLake lake;
  private final List<StagedSplit> assigned = new ArrayList<>();
  private final BlockingQueue<Assignment> begun = new LinkedBlockingQueue<>();
  private @Nullable Loop loop;

  /** The loop keeps an outcome until it is sent, since the planner waits for it without limit. */
  private Work.@Nullable Outcome unsent;

  PipeReader(SourceReaderContext context, PipeSource source) {
    this.context = context;
    this.source = source;
    this.lake = new LazyLake(source.mirror(), source.log());
  }

  @Override
  public void start() {
    context.sendSplitRequest();
  }

  @Override
  public void addSplits(List<StagedSplit> splits) {
    assigned.addAll(splits);
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    Work work = Json.read(((WorkEvent.Begin) event).work(), Work.class);
    begun.add(new Assignment(work, List.copyOf(assigned)));
    assigned.clear();
    if (loop == null) {
      loop =
          new Loop("loader", Duration.ofSeconds(5), lake::status, this::loadNext)
              .finishingWith(lake::close)
              .start();
    }
  }

  private Duration loadNext() throws InterruptedException {
    if (unsent == null) {
      unsent = load(begun.take());
    }
    // An interrupted load fails, but Flink reports its work as lost, which stalls no pipe.
    if (!Thread.currentThread().isInterrupted()) {
      context.sendSourceEventToCoordinator(new WorkEvent.Ended(Json.write(unsent)));
      unsent = null;
    }
    return Duration.ZERO;
  }

  private Work.Outcome load(Assignment next) {
    try {
      return Loader.load(lake.get(), source.config(), next.work(), next.files());
    } catch (RuntimeException | Error e) {
      return Work.Outcome.faulted(next.work().id(), e);
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Void> output) {
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return new CompletableFuture<>();
  }

  @Override
  public List<StagedSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    if (loop != null) {
      loop.close();
    }
  }
}
