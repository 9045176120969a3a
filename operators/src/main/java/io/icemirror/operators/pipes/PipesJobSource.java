package io.icemirror.operators.pipes;

import io.icemirror.core.commit.CommitSource;
import io.icemirror.core.log.Lake;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.commit.PipeRecorder;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.operators.common.JobSource;
import io.icemirror.sql.tables.TargetNaming;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Pipes. No edge leaves their vertex, so each loader is a failover region of its own. What they
 * load reaches the committer as files in the log's storage, which the {@link PipeRecorder} reads
 * there.
 */
public record PipesJobSource(String mirror, LogConfig log, PipesConfig config, TargetNaming target)
    implements JobSource {
  @Override
  public List<DataStream<byte[]>> addTo(StreamExecutionEnvironment env, String run) {
    env.fromSource(
            new PipeSource(mirror, run, log, config, target),
            WatermarkStrategy.noWatermarks(),
            "Load files",
            Types.VOID)
        .uid("pipes")
        // Flink drops a source that nothing reads.
        .sinkTo(new DiscardingSink<>())
        .name("Nothing")
        .uid("pipes-end");
    return List.of();
  }

  @Override
  public CommitSource open(Lake lake, String run) {
    return new PipeRecorder(lake, run, config, target);
  }
}
