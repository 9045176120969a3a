package io.icemirror.operators.snapshot;

import io.icemirror.core.commit.Report;
import io.icemirror.operators.common.FlinkFailures;
import io.icemirror.operators.common.JsonSerializer;
import io.icemirror.postgres.stream.StreamSettings;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source of encoded {@link Report}s, one for each range copied. */
public final class SnapshotSource implements Source<byte[], RangeSplit, Boolean> {
  private static final long serialVersionUID = 1L;

  private final StreamSettings settings;

  public SnapshotSource(StreamSettings settings) {
    this.settings = settings;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<byte[], RangeSplit> createReader(SourceReaderContext context) {
    return FlinkFailures.guard(() -> new RangeReader(context, settings));
  }

  @Override
  public SplitEnumerator<RangeSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<RangeSplit> context) {
    return new RangeEnumerator(context, settings);
  }

  @Override
  public SplitEnumerator<RangeSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<RangeSplit> context, Boolean state) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<RangeSplit> getSplitSerializer() {
    return new JsonSerializer<>(RangeSplit.class, 1);
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new JsonSerializer<>(Boolean.class, 1);
  }
}
