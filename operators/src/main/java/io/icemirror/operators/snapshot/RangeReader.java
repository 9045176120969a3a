package io.icemirror.operators.snapshot;

import io.icemirror.core.log.Lake;
import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.operators.common.FlinkFailures;
import io.icemirror.postgres.snapshot.Range;
import io.icemirror.postgres.snapshot.RangeCopier;
import io.icemirror.postgres.stream.StreamSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;

/** Copies one range at a time on a thread of its own. */
final class RangeReader implements SourceReader<byte[], RangeSplit> {
  private static final long IDLE_SECONDS = 2;

  private final SourceReaderContext context;
  private final Lake lake;
  private final RangeCopier copier;
  private final Counter rows;
  private final BlockingQueue<Range> ranges = new LinkedBlockingQueue<>();
  private final TaskThreadQueue outcomes = new TaskThreadQueue();
  private final Loop loop;

  RangeReader(SourceReaderContext context, StreamSettings settings) {
    this.context = context;
    lake = Lake.create(settings.mirror(), settings.log());
    copier =
        new RangeCopier(
            settings.mirror(),
            settings.source(),
            lake,
            settings.limits(),
            context.currentParallelism());
    rows = context.metricGroup().counter("rowsCopied");
    loop =
        new Loop("copier", Duration.ofSeconds(IDLE_SECONDS), lake::status, this::copyNext).start();
  }

  private Duration copyNext() throws InterruptedException {
    Range range = ranges.poll(IDLE_SECONDS, TimeUnit.SECONDS);
    if (range == null) {
      copier.disconnect();
      range = ranges.take();
    }
    try {
      Range.Result result =
          copier.copy(range, report -> outcomes.leave(output -> output.collect(report.toBytes())));
      outcomes.leave(
          output -> {
            rows.inc(result.rows());
            context.sendSourceEventToCoordinator(new RangeSplit.Finished(Json.write(result)));
          });
    } catch (RuntimeException | Error e) {
      // The coordinator would wait for this range for ever. After a restart it plans afresh.
      outcomes.fail(FlinkFailures.forFlink(e));
    }
    return Duration.ZERO;
  }

  @Override
  public void start() {
    context.sendSplitRequest();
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
  public void addSplits(List<RangeSplit> splits) {
    splits.forEach(split -> ranges.add(split.range()));
  }

  @Override
  public List<RangeSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    loop.close(copier::close);
    lake.close();
  }
}
