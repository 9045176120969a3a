package io.icemirror.snowflake.apply;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.ApplyPlan;
import io.icemirror.core.plan.TargetState;
import io.icemirror.core.plan.ViewPlan;
import io.icemirror.snowflake.connect.Inventory;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.dialect.OwnObjects;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.dialect.SnowflakeDialect;
import io.icemirror.targetsql.apply.OwnTables;
import io.icemirror.targetsql.apply.PositionRow;
import io.icemirror.targetsql.apply.Revision;
import io.icemirror.targetsql.apply.SqlSink;
import io.icemirror.targetsql.apply.TargetOwner;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Snowflake's share of the apply protocol, for all sessions of one applier. Each session logs in
 * when it first needs to and logs out at its end, so an idle mirror holds nothing, and scratch
 * tables and uploads vanish by themselves.
 */
public final class SnowflakeSink implements SqlSink {
  private final SinkSettings settings;
  private final Lake lake;
  private final Supplier<SnowflakeConnection> login;
  private final SnowflakeDialect dialect;
  private final SnowflakeOwnTables ownTables;
  private @Nullable SnowflakeConnection connection;
  private Inventory inventory = new Inventory(this::jdbc);
  private PositionRow.@Nullable Stored beforeClaim;

  /** Made anew by each claim, since a failure makes what it remembers worthless. */
  private @Nullable SnowflakeWriter writer;

  public SnowflakeSink(
      SinkSettings settings, OwnObjects own, Lake lake, Supplier<SnowflakeConnection> login) {
    this.settings = settings;
    this.lake = lake;
    this.login = login;
    this.dialect = new SnowflakeDialect(settings.tables().iceberg(), own);
    this.ownTables = new SnowflakeOwnTables(dialect);
  }

  @Override
  public SnowflakeConnection jdbc() {
    connection = connection == null ? login.get() : connection;
    return connection;
  }

  @Override
  public OwnTables ownTables() {
    return ownTables.layout();
  }

  @Override
  public String describe() {
    return settings.describe();
  }

  @Override
  public void createPositionRow(TargetOwner owner) {
    writer = null;
    inventory = new Inventory(this::jdbc);
    inventory.createSchema(dialect.own().schema());
    ownTables.createPositionRow(inventory, owner, settings.tables().iceberg());
  }

  @Override
  public boolean endRivals(PositionRow.Stored found) {
    Optional<String> mismatch = SnowflakeOwnTables.mismatch(found, settings);
    if (mismatch.isPresent()) {
      throw new MirrorException(MirrorException.Kind.NEEDS_ACTION, mismatch.get());
    }
    beforeClaim = found;
    ownTables.endTransactions(jdbc(), settings.login().database());
    return true;
  }

  @Override
  public void recover(PositionRow.Stored claimed) {
    ContractPhase unfinished = SnowflakeOwnTables.unfinished(claimed);
    unfinished.finish(
        jdbc(),
        true,
        rest -> position().update(claimed.revision(), SnowflakeOwnTables.assignment(rest)));
    if (!claimed.equals(beforeClaim) || !unfinished.isEmpty()) {
      inventory.forget(List.of(dialect.own().schema()));
    }
    ownTables.createRecords(inventory);
  }

  @Override
  public boolean hasTable(AppliedTable table) {
    return inventory.hasTable(Quoting.fold(table.name()));
  }

  @Override
  public void dropViews(AppliedTable table) {
    ViewDefinitions.of(table).stream().filter(inventory::hasView).forEach(inventory::drop);
  }

  @Override
  public long tidy(LogState log, Revision revision, Set<Integer> recorded) {
    writer().sweep(log, revision, recorded);
    return Long.MAX_VALUE;
  }

  @Override
  public boolean hasViews(AppliedTable table) {
    return writer().hasViews(table);
  }

  @Override
  public Write prepare(LogState log, TargetState expected, ApplyPlan plan, ViewPlan views) {
    return writer().prepare(lake, log, Revision.of(log, expected), plan, views);
  }

  private SnowflakeWriter writer() {
    if (writer == null) {
      writer = new SnowflakeWriter(settings, dialect, this::jdbc, this::position, inventory);
    }
    return writer;
  }

  private PositionRow position() {
    return new PositionRow(jdbc(), ownTables());
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
