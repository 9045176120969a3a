package io.icemirror.operators;

import io.icemirror.core.commit.CommitSource;
import io.icemirror.core.log.Lake;
import io.icemirror.operators.common.JobSource;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.operators.host.StreamSource;
import io.icemirror.operators.snapshot.SnapshotSource;
import io.icemirror.postgres.PostgresWitness;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.stream.StreamSettings;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Capture: the stream, its writers and the snapshots, which restart together with the committer.
 * The stream's rows start in {@code StreamReader}, which {@link StreamSource} runs.
 */
record PostgresJobSource(MirrorSpec spec, SourceConfig source) implements JobSource {
  @Override
  public List<DataStream<byte[]>> addTo(StreamExecutionEnvironment env, String run) {
    List<DataStream<byte[]>> reports = new ArrayList<>();
    StreamSettings settings =
        new StreamSettings(spec.name(), run, source, spec.log(), spec.target().limits());
    reports.add(
        env.fromSource(
                StreamSource.of(settings),
                WatermarkStrategy.noWatermarks(),
                "Read the Postgres stream",
                MirrorGraph.BYTES)
            .uid("stream")
            .setParallelism(1)
            .partitionCustom(new BlockRouter(), block -> block.length)
            .transform("Write change files", MirrorGraph.BYTES, new WriterOperator(spec))
            .uid("writer"));
    reports.add(
        env.fromSource(
                new SnapshotSource(settings),
                WatermarkStrategy.noWatermarks(),
                "Copy snapshots",
                MirrorGraph.BYTES)
            .uid("snapshots"));
    return reports;
  }

  @Override
  public CommitSource open(Lake lake, String run) {
    return new PostgresWitness(spec.name(), source);
  }
}
