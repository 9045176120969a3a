package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.config.SourceConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes in the tables whose rows reach the stream before their description does. */
final class UndescribedTables {
  private final SourceConfig config;
  private final long newestRelation;
  private final TableRegister register;
  private final TableNotices changes;
  private final NewLeaves newLeaves;
  private final Doubts doubts;

  /** Relations with a higher OID than {@code newestRelation} were made while this job ran. */
  UndescribedTables(
      SourceConfig config,
      long newestRelation,
      TableRegister register,
      TableNotices changes,
      NewLeaves newLeaves,
      Doubts doubts) {
    this.config = config;
    this.newestRelation = newestRelation;
    this.register = register;
    this.changes = changes;
    this.newLeaves = newLeaves;
    this.doubts = doubts;
  }

  /** Gives up on the tables of the open transaction that no description has borne out. */
  void endTransaction() {
    for (long oid : newLeaves.endTransaction()) {
      register
          .holding(oid)
          .ifPresent(table -> doubts.distrust(table, "its first rows may not have been published"));
    }
  }

  /**
   * Returns whether a relation that has rows in the stream is the table of a running CREATE TABLE
   * AS.
   */
  boolean isBeingFilled(long relation, TableName name) {
    return newLeaves.isFilling() && isUnheardOf(relation, name);
  }

  /**
   * Mirrors such a table from its first row. Its description must follow in the same transaction.
   */
  void beginFilling(long relation, TableName name, List<Attribute> columns) {
    newLeaves.trust(relation);
    startUndescribed(relation, name, columns, List.of(relation));
  }

  /** Returns the table that a relation's rows belong to; without one they are passed over. */
  Optional<Tracked> receiverOf(long relation, TableName name) {
    if (relation > newestRelation && isUnheardOf(relation, name)) {
      // No trigger saw it made. It may be a partition with hidden columns, so it gets none for now.
      startUndescribed(relation, name, List.of(), List.of());
    }
    Optional<Tracked> table = register.holding(relation);
    if (table.isEmpty()) {
      if (newLeaves.passOver(relation) && config.selects(name)) {
        doubts.wantLook();
      }
    }
    return table;
  }

  private boolean isUnheardOf(long relation, TableName name) {
    return config.selects(name)
        && !newLeaves.wasPassedOver(relation)
        && register.holding(relation).isEmpty()
        && register.withOid(relation).isEmpty();
  }

  private void startUndescribed(
      long oid, TableName name, List<Attribute> columns, List<Long> createdInStream) {
    SourceTable table =
        new SourceTable(
            oid,
            0,
            name.schema(),
            name.table(),
            false,
            List.of(),
            Map.of(),
            columns,
            List.of(Leaf.seen(oid)),
            List.of(),
            List.of());
    changes.start(
        register.orphan(table).orElse(null),
        Description.found(table, List.of(), null),
        table,
        createdInStream,
        true);
    if (createdInStream.isEmpty()) {
      doubts.wantLook();
    }
  }
}
