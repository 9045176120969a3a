package io.icemirror.operators.host;

import io.icemirror.postgres.stream.Block;
import io.icemirror.postgres.stream.StreamSettings;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.options.StartupOptions;
import org.apache.flink.cdc.connectors.base.source.assigner.SplitAssigner;
import org.apache.flink.cdc.connectors.base.source.assigner.StreamSplitAssigner;
import org.apache.flink.cdc.connectors.base.source.assigner.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.assigner.state.StreamPendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitState;
import org.apache.flink.cdc.connectors.base.source.metrics.SourceReaderMetrics;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;
import org.apache.flink.cdc.connectors.postgres.source.enumerator.PostgresSourceEnumerator;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;
import org.apache.flink.cdc.connectors.postgres.source.reader.PostgresSourceReader;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * A source of encoded blocks. The connector asks {@link HostDialect} for a {@link StreamFetchTask},
 * which reads Postgres. The source's state says only that the split is assigned.
 */
@SuppressWarnings("unchecked") // The connector's reader is a raw type.
public final class StreamSource extends PostgresIncrementalSource<byte[]> {
  private static final long serialVersionUID = 1L;

  private final HostDialect dialect;

  public static StreamSource of(StreamSettings settings) {
    // The connector insists on these, and would put real ones into the job graph.
    PostgresSourceConfigFactory placeholders = new PostgresSourceConfigFactory();
    placeholders
        .hostname("unused.invalid")
        .username("unused")
        .password("unused")
        .startupOptions(StartupOptions.committed());
    placeholders.database("unused");
    placeholders.decodingPluginName("pgoutput");
    return new StreamSource(placeholders, new HostDialect(placeholders.create(0), settings));
  }

  private StreamSource(PostgresSourceConfigFactory placeholders, HostDialect dialect) {
    super(placeholders, null, new PostgresOffsetFactory(), dialect);
    this.dialect = dialect;
  }

  @Override
  public PostgresSourceEnumerator createEnumerator(
      SplitEnumeratorContext<SourceSplitBase> context) {
    return restoreEnumerator(context, new StreamPendingSplitsState(false));
  }

  @Override
  public PostgresSourceEnumerator restoreEnumerator(
      SplitEnumeratorContext<SourceSplitBase> context, PendingSplitsState state) {
    PostgresSourceConfig config = (PostgresSourceConfig) configFactory.create(0);
    SplitAssigner assigner =
        new StreamSplitAssigner(
            config, (StreamPendingSplitsState) state, dialect, offsetFactory, context);
    return new PostgresSourceEnumerator(
        context, config, assigner, dialect, Boundedness.CONTINUOUS_UNBOUNDED) {
      @Override
      public void start() {
        assigner.open();
      }
    };
  }

  @Override
  public PostgresSourceReader createReader(SourceReaderContext context) throws Exception {
    context.metricGroup().gauge("retainedWalBytes", dialect::retainedWalBytes);
    return super.createReader(context);
  }

  /** Flink works out {@code currentEmitEventTimeLag} from the records' timestamps. */
  @Override
  protected RecordEmitter<SourceRecords, byte[], SourceSplitState> createRecordEmitter(
      SourceConfig config, SourceReaderMetrics metrics) {
    FlushWatermarks flushes = new FlushWatermarks();
    return (records, output, state) -> {
      for (SourceRecord record : records.getSourceRecordList()) {
        output.collect((byte[]) record.value(), record.timestamp());
        flushes.after(Block.decode((byte[]) record.value()).header(), output);
      }
    };
  }

  @Override
  public TypeInformation<byte[]> getProducedType() {
    return PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
  }
}
