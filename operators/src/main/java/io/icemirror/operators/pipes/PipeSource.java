package io.icemirror.operators.pipes;

import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.stage.StagedSplit;
import io.icemirror.operators.common.JsonSerializer;
import io.icemirror.sql.tables.TargetNaming;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source that emits nothing: its readers leave what they load in the log's storage. */
record PipeSource(String mirror, String run, LogConfig log, PipesConfig config, TargetNaming target)
    implements Source<Void, StagedSplit, Boolean> {
  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Void, StagedSplit> createReader(SourceReaderContext context) {
    return new PipeReader(context, this);
  }

  @Override
  public SplitEnumerator<StagedSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<StagedSplit> context) {
    return new PipeEnumerator(context, this);
  }

  @Override
  public SplitEnumerator<StagedSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<StagedSplit> context, Boolean state) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<StagedSplit> getSplitSerializer() {
    return new StagedSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new JsonSerializer<>(Boolean.class, 1);
  }
}
