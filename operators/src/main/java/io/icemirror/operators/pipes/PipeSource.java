package io.icemirror.operators.pipes;

import io.icemirror.core.commit.Report;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.operators.common.JsonSerializer;
import io.icemirror.targetsql.SqlTargetFactory;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source of encoded {@link Report.Proposal}s. */
public record PipeSource(
    String mirror, String run, LogConfig log, PipesConfig config, SqlTargetFactory target)
    implements Source<byte[], LoadSplit, Boolean> {
  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<byte[], LoadSplit> createReader(SourceReaderContext context) {
    return new PipeReader(context, this);
  }

  @Override
  public SplitEnumerator<LoadSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<LoadSplit> context) {
    return new PipeEnumerator(context, this);
  }

  @Override
  public SplitEnumerator<LoadSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<LoadSplit> context, Boolean state) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<LoadSplit> getSplitSerializer() {
    return new JsonSerializer<>(LoadSplit.class, 1);
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new JsonSerializer<>(Boolean.class, 1);
  }
}
