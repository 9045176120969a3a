package io.icemirror.operators;

import io.icemirror.operators.apply.ApplierOperator;
import io.icemirror.operators.apply.IdleSource;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.operators.host.StreamSource;
import io.icemirror.operators.pipes.PipeSource;
import io.icemirror.operators.snapshot.SnapshotSource;
import io.icemirror.postgres.stream.StreamSettings;
import io.icemirror.targetsql.SqlTargetFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the job. The operators' ids are part of the savepoint format. */
public final class MirrorGraph {
  private static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  private MirrorGraph() {}

  /** Returns the name of this submission, by which the log and the status know it. */
  public static String build(StreamExecutionEnvironment env, MirrorSpec spec) {
    env.configure(requiredSettings(spec.log().batchInterval()));
    String run = UUID.randomUUID().toString();
    List<DataStream<byte[]>> reports = new ArrayList<>();
    if (spec.source() != null) {
      StreamSettings settings =
          new StreamSettings(spec.name(), run, spec.source(), spec.log(), spec.target().limits());
      reports.add(
          source(env, StreamSource.of(settings), "Read the Postgres stream", "stream")
              .setParallelism(1)
              .partitionCustom(new BlockRouter(), block -> block.length)
              .transform("Write change files", BYTES, new WriterOperator(spec))
              .uid("writer"));
      reports.add(source(env, new SnapshotSource(settings), "Copy snapshots", "snapshots"));
    }
    reports.add(
        source(
            env,
            new PipeSource(
                spec.name(),
                run,
                spec.log(),
                spec.pipes(),
                SqlTargetFactory.require(spec.target(), "A pipe")),
            "Load files",
            "pipes"));
    reports.stream()
        .reduce(DataStream::union)
        .orElseThrow()
        .transform("Commit to the meta log", Types.VOID, new CommitterOperator(spec, run))
        .uid("committer")
        .setParallelism(1)
        .setMaxParallelism(1);
    env.fromSource(
            new IdleSource(),
            WatermarkStrategy.noWatermarks(),
            "Follow the meta log",
            Types.BOOLEAN)
        .uid("target")
        .setParallelism(1)
        .setMaxParallelism(1)
        .transform("Apply to the target", Types.VOID, new ApplierOperator(spec, run))
        .uid("applier")
        .setParallelism(1)
        .setMaxParallelism(1);
    return run;
  }

  private static SingleOutputStreamOperator<byte[]> source(
      StreamExecutionEnvironment env, Source<byte[], ?, ?> source, String name, String uid) {
    return env.fromSource(source, WatermarkStrategy.noWatermarks(), name, BYTES).uid(uid);
  }

  /** These override the cluster's, because the guarantees depend on them. */
  private static Configuration requiredSettings(Duration batchInterval) {
    return new Configuration()
        // A batch is what lies between two barriers that no record has overtaken.
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, batchInterval)
        .set(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE)
        .set(CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS, 1)
        .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ZERO)
        .set(CheckpointingOptions.ENABLE_UNALIGNED, false)
        .set(CheckpointingOptions.FORCE_UNALIGNED, false)
        .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(50))
        // Every failure is healed by starting again from the log, however often.
        .set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay")
        .set(
            RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_INITIAL_BACKOFF,
            Duration.ofMillis(300))
        .set(
            RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
            Duration.ofSeconds(10))
        .set(
            RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
            Duration.ofMinutes(1))
        .set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, Integer.MAX_VALUE);
  }
}
