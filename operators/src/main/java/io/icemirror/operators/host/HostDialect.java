package io.icemirror.operators.host;

import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import io.icemirror.postgres.stream.StreamSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.external.FetchTask;
import org.apache.flink.cdc.connectors.base.source.reader.external.JdbcSourceFetchTaskContext;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.jspecify.annotations.Nullable;

/** Gives the connector our fetch task, and keeps it from touching Postgres itself. */
final class HostDialect extends PostgresDialect {
  private static final long serialVersionUID = 1L;

  private final StreamSettings settings;
  private transient volatile @Nullable StreamFetchTask task;

  HostDialect(PostgresSourceConfig placeholders, StreamSettings settings) {
    super(placeholders);
    this.settings = settings;
  }

  long retainedWalBytes() {
    StreamFetchTask running = task;
    return running == null ? 0 : running.retainedWalBytes();
  }

  @Override
  public FetchTask<SourceSplitBase> createFetchTask(SourceSplitBase split) {
    StreamFetchTask created = new StreamFetchTask(settings, split);
    task = created;
    return created;
  }

  @Override
  public JdbcSourceFetchTaskContext createFetchTaskContext(JdbcSourceConfig config) {
    return new HostContext(config, this);
  }

  /** The split's offset is never used: the reader starts from the meta log. */
  @Override
  public Offset displayCommittedOffset(JdbcSourceConfig config) {
    return PostgresOffset.INITIAL_OFFSET;
  }

  @Override
  public Map<TableId, TableChanges.TableChange> discoverDataCollectionSchemas(
      JdbcSourceConfig config) {
    return new HashMap<>();
  }

  /** A checkpoint proves nothing about the meta log, so it confirms nothing. */
  @Override
  public void notifyCheckpointComplete(long checkpointId, Offset offset) {}
}
