package io.icemirror.operators.host;

import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.pipeline.DataChangeEvent;
import io.icemirror.operators.common.FlinkFailures;
import io.icemirror.operators.common.JobClock;
import io.icemirror.postgres.stream.StreamReader;
import io.icemirror.postgres.stream.StreamSettings;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.external.FetchTask;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link StreamReader} on the connector's fetch thread. Its blocks go through the queue of
 * {@link HostContext} to the task thread, where {@link StreamSource} emits them.
 */
final class StreamFetchTask implements FetchTask<SourceSplitBase> {
  private final StreamSettings settings;
  private final SourceSplitBase split;

  // Guarded by this.
  private @Nullable StreamReader reader;
  private @Nullable Thread thread;
  private boolean closed;

  StreamFetchTask(StreamSettings settings, SourceSplitBase split) {
    this.settings = settings;
    this.split = split;
  }

  @Override
  public void execute(Context context) {
    ChangeEventQueue<DataChangeEvent> queue = context.getQueue();
    try (StreamReader started =
        new StreamReader(settings, JobClock.get(), (block, time) -> offer(queue, block, time))) {
      synchronized (this) {
        if (closed) {
          return;
        }
        reader = started;
        thread = Thread.currentThread();
      }
      started.run();
    } catch (InterruptedException | RuntimeException | Error e) {
      // The connector catches only exceptions: after an Error the job would run on, reading
      // nothing.
      if (isRunning()) {
        throw FlinkFailures.forFlink(e);
      }
    }
  }

  private static boolean offer(ChangeEventQueue<DataChangeEvent> queue, byte[] block, long time)
      throws InterruptedException {
    if (queue.remainingCapacity() == 0) {
      return false;
    }
    queue.enqueue(
        new DataChangeEvent(
            new SourceRecord(Map.of(), Map.of(), "blocks", null, null, null, null, block, time)));
    return true;
  }

  synchronized long retainedWalBytes() {
    return reader == null ? 0 : reader.retainedWalBytes();
  }

  @Override
  public synchronized boolean isRunning() {
    return !closed;
  }

  @Override
  public SourceSplitBase getSplit() {
    return split;
  }

  /** The connector only waits for its thread, so we must stop it. */
  @Override
  public synchronized void close() {
    closed = true;
    if (reader != null && thread != null) {
      reader.close();
      thread.interrupt();
    }
  }
}
