package io.icemirror.operators;

import io.icemirror.core.commit.Committer;
import io.icemirror.core.commit.Report;
import io.icemirror.core.commit.SourceWitness;
import io.icemirror.core.log.Lake;
import io.icemirror.core.maintenance.Maintenance;
import io.icemirror.core.model.LogState;
import io.icemirror.operators.common.AppendSignal;
import io.icemirror.operators.common.FlinkFailures;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.postgres.PostgresWitness;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Appends to the meta log at each barrier. An append needs no barrier to be correct, so what
 * concerns snapshots is appended sooner.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class CommitterOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<byte[], Void> {
  private static final long serialVersionUID = 1L;

  /** Lets the reports of other writers and copiers arrive, to share the append. */
  private static final long GATHER_MILLIS = 50;

  /** Early appends take at most about a fifth of the time, however many snapshots there are. */
  private static final int REST_FACTOR = 4;

  private final MirrorSpec spec;
  private final String run;
  private transient Lake lake;
  private transient SourceWitness witness;
  private transient Committer committer;
  private transient Maintenance maintenance;
  private transient LogMetrics logMetrics;
  private transient long position;
  private transient boolean checkScheduled;
  private transient long restUntil;

  CommitterOperator(MirrorSpec spec, String run) {
    this.spec = spec;
    this.run = run;
  }

  @Override
  public void open() {
    lake = FlinkFailures.guard(() -> Lake.create(spec.name(), spec.log()));
    witness =
        spec.source() == null
            ? SourceWitness.NONE
            : new PostgresWitness(spec.name(), spec.source());
    maintenance = new Maintenance(lake);
    committer = new Committer(lake, run, witness);
    logMetrics = new LogMetrics(getMetricGroup(), lake);
    if (spec.source() == null) {
      FlinkFailures.guard(committer::takeEpoch);
    }
  }

  @Override
  public void processElement(StreamRecord<byte[]> record) {
    committer.accept(Report.of(record.getValue()));
    if (!checkScheduled) {
      checkScheduled = true;
      getProcessingTimeService()
          .registerTimer(
              Math.max(restUntil, lake.clock().millis() + GATHER_MILLIS), time -> commitIfUrgent());
    }
  }

  private void commitIfUrgent() {
    checkScheduled = false;
    if (committer.isUrgent()) {
      long began = lake.clock().millis();
      commit();
      long ended = lake.clock().millis();
      restUntil = ended + REST_FACTOR * (ended - began);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    commit();
  }

  private void commit() {
    LogState state = FlinkFailures.guard(() -> committer.commit(maintenance.proposals()));
    if (state.run().equals(run) && state.position() != position) {
      position = state.position();
      logMetrics.update(state);
      AppendSignal.send(run);
    }
    if (state.run().equals(run)) {
      maintenance.committed(state);
    }
  }

  @Override
  public void close() throws Exception {
    if (maintenance != null) {
      try (Lake closing = lake;
          SourceWitness source = witness) {
        maintenance.close();
      }
    }
    super.close();
  }
}
