package io.icemirror.operators.pipes;

import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.files.load.Loader;
import io.icemirror.files.load.Work;
import io.icemirror.operators.common.FlinkFailures;
import io.icemirror.operators.common.LazyLake;
import io.icemirror.operators.common.Outcomes;
import java.time.Duration;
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

/** Loads on a thread of its own, which it starts at its first split. */
final class PipeReader implements SourceReader<byte[], LoadSplit> {
  private final SourceReaderContext context;
  private final PipeSource source;
  private final BlockingQueue<LoadSplit> splits = new LinkedBlockingQueue<>();
  private final Outcomes outcomes = new Outcomes();
  private @Nullable Loop loop;
  private final LazyLake lake;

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
  public void addSplits(List<LoadSplit> splits) {
    this.splits.addAll(splits);
    if (loop == null) {
      loop =
          new Loop("loader", Duration.ofSeconds(5), lake::status, this::loadNext)
              .finishingWith(lake::close)
              .start();
    }
  }

  private Duration loadNext() throws InterruptedException {
    Work work = Json.read(splits.take().work(), Work.class);
    try {
      String result = Json.write(Loader.load(lake.get(), source.config(), work));
      outcomes.leave(
          output -> context.sendSourceEventToCoordinator(new LoadSplit.Finished(result)));
    } catch (RuntimeException | Error e) {
      outcomes.fail(FlinkFailures.forFlink(e));
    }
    return Duration.ZERO;
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    outcomes.leave(output -> output.collect(((LoadSplit.Forward) event).report()));
  }

  @Override
  public InputStatus pollNext(ReaderOutput<byte[]> output) {
    return outcomes.pollNext(output);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return outcomes.isAvailable();
  }

  @Override
  public List<LoadSplit> snapshotState(long checkpointId) {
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
