package io.icemirror.operators;

import io.icemirror.core.log.Lake;
import io.icemirror.operators.common.FlinkFailures;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.postgres.stream.Block;
import io.icemirror.postgres.stream.BlockWriter;
import io.icemirror.postgres.values.Codecs;
import java.util.Objects;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decodes blocks into data files, and reports those to the {@link CommitterOperator} before each
 * checkpoint barrier.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class WriterOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]> {
  private static final long serialVersionUID = 1L;
  private static final long FIRST_FOLLOW_UP_MILLIS = 600;

  private final MirrorSpec spec;
  private transient Lake lake;
  private transient BlockWriter writer;
  private transient Counter rows;
  private transient @Nullable ScheduledFuture<?> followUp;

  WriterOperator(MirrorSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open() {
    lake = FlinkFailures.guard(() -> Lake.create(spec.name(), spec.log()));
    writer =
        new BlockWriter(
            lake,
            FlinkFailures.guard(
                () ->
                    Codecs.of(
                        spec.target().limits(), Objects.requireNonNull(spec.source()).hashKey())),
            report -> output.collect(new StreamRecord<>(report.toBytes())));
    rows = getMetricGroup().counter("rowsWritten");
  }

  @Override
  public void processElement(StreamRecord<byte[]> record) {
    rows.inc(writer.write(Block.decode(record.getValue())));
  }

  /**
   * A watermark says that the stream has asked for a snapshot, which starts once the request is
   * logged. The later reports let the log pass the snapshot's LSN, so that it can be logged too.
   */
  @Override
  public void processWatermark(Watermark mark) {
    if (followUp != null) {
      followUp.cancel(false);
    }
    flushAndFollowUp(FIRST_FOLLOW_UP_MILLIS);
  }

  private void flushAndFollowUp(long millis) {
    writer.flush();
    if (millis < spec.log().batchInterval().toMillis()) {
      followUp =
          getProcessingTimeService()
              .registerTimer(lake.clock().millis() + millis, time -> flushAndFollowUp(2 * millis));
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    writer.flush();
  }

  @Override
  public void close() throws Exception {
    if (writer != null) {
      writer.close();
      lake.close();
    }
    super.close();
  }
}
