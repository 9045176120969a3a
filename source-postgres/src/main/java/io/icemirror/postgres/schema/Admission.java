package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.IrregularTable;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.config.SourceConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which selected tables are refused. */
final class Admission {
  private final SourceConfig config;
  private final TargetLimits limits;
  private final RuleCheck rules;
  private final TableRegister register;

  /** By OID, the description by which a refused table was last judged, while it may still hold. */
  private final Map<Long, Description> judged = new HashMap<>();

  /** A table that is refused for its snapshots is often dropped and made again under its name. */
  private final Map<TableName, String> refusalsUntilProbed = new HashMap<>();

  Admission(SourceConfig config, TargetLimits limits, RuleCheck rules, TableRegister register) {
    this.limits = limits;
    this.config = config;
    this.rules = rules;
    this.register = register;
  }

  /**
   * Refuses a table if a description shows that it cannot be followed, and returns whether it did.
   *
   * @param table the table as a whole, with the description merged in
   * @param needsSnapshot whether a table that is not mirrored would start with a snapshot
   */
  boolean refuses(
      @Nullable Tracked known, Description told, SourceTable table, boolean needsSnapshot) {
    if (rules.learn(table.tableName(), table.columnNames())) {
      judged.clear();
    }
    String standing =
        known != null && known.refusal() != null && known.origin().awaitsProbe()
            ? known.refusal()
            : needsSnapshot ? refusalsUntilProbed.get(table.tableName()) : null;
    Optional<String> obstacle =
        rules
            .refusal(
                table.tableName(),
                table.columnNames(),
                known == null ? null : known.origin(),
                known != null && known.mirrored())
            .or(
                () ->
                    PinCheck.refusal(config, limits, table, known == null ? null : known.origin()))
            .or(() -> IrregularTable.refusal(told.table().irregulars(), config))
            .or(() -> Optional.ofNullable(told.denial()));
    String reason = obstacle.orElse(standing);
    judged.remove(table.oid());
    if (reason == null) {
      refusalsUntilProbed.remove(table.tableName());
      return false;
    }
    register.refuse(known, table, reason, obstacle.isEmpty());
    if (told.whole()) {
      judged.put(table.oid(), told);
    }
    return true;
  }

  void refuseUntilProbed(Tracked table, String reason) {
    // The rows so far may be part of a transaction, and the target must not stay on those.
    register.invalidate(table, reason);
    register.refuse(table, table.table(), reason, true);
    refusalsUntilProbed.put(table.table().tableName(), reason);
  }

  void readmit(Tracked table) {
    refusalsUntilProbed.remove(table.table().tableName());
    register.readmit(table);
    reconsider(table.table().oid());
  }

  /** Notes that a table has changed in a way that its last judgement does not cover. */
  void reconsider(long table) {
    judged.remove(table);
  }

  @Nullable Description judged(long table) {
    return judged.get(table);
  }
}
