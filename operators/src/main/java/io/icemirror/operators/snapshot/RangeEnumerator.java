package io.icemirror.operators.snapshot;

import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.operators.common.JobClock;
import io.icemirror.postgres.snapshot.Range;
import io.icemirror.postgres.snapshot.SnapshotCoordinator;
import io.icemirror.postgres.stream.StreamSettings;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Hands the coordinator's ranges to idle readers. */
final class RangeEnumerator implements SplitEnumerator<RangeSplit, Boolean> {
  private final SplitEnumeratorContext<RangeSplit> context;
  private final SnapshotCoordinator coordinator;
  private final IdleReaders idle;
  private @Nullable Loop loop;

  RangeEnumerator(SplitEnumeratorContext<RangeSplit> context, StreamSettings settings) {
    this.context = context;
    this.idle = new IdleReaders(settings.source().snapshotConnections());
    this.coordinator =
        new SnapshotCoordinator(
            settings.mirror(),
            settings.run(),
            settings.source(),
            settings.log(),
            JobClock.get(),
            () -> context.runInCoordinatorThread(this::assign));
  }

  @Override
  public void start() {
    loop = coordinator.start();
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    idle.add(reader);
    assign();
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    coordinator.finish(Json.read(((RangeSplit.Finished) event).result(), Range.Result.class));
    handleSplitRequest(reader, null);
  }

  private void assign() {
    idle.assign(
        context.registeredReaders().keySet(),
        () -> coordinator.next().map(RangeSplit::new),
        context::assignSplit);
  }

  /** The ranges are not needed back: with the new epoch the coordinator plans them afresh. */
  @Override
  public void addSplitsBack(List<RangeSplit> splits, int reader) {
    idle.remove(reader);
  }

  @Override
  public void addReader(int reader) {}

  @Override
  public Boolean snapshotState(long checkpointId) {
    return true;
  }

  @Override
  public void close() {
    if (loop != null) {
      loop.close(coordinator::close);
    }
  }
}
