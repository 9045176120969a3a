package io.icemirror.postgres.schema;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.Currency;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.catalog.Spelling;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.postgres.values.Extent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns what the stream says about tables into operations of the log. It hands each message to the
 * class that follows it, and all of those change one {@link TableRegister}. Used by one thread.
 */
public final class SchemaTracker {
  /**
   * The source when the stream was taken over.
   *
   * @param triggers whether event triggers describe DDL as it happens
   * @param newestRelation relations with a higher OID were made since
   * @param names of the selected tables, by OID
   */
  public record Outset(
      boolean triggers,
      long newestRelation,
      Map<Long, TableName> names,
      RuleCheck rules,
      Currency currency) {}

  /**
   * A selected table as the stream has left it.
   *
   * @param judged for a refused table, the description that refused it; null if a new one is needed
   * @param sawDrop whether a relation was dropped since the table's last {@link Spelling.Check}
   */
  public record Known(Tracked table, @Nullable Description judged, boolean sawDrop) {}

  private final TargetLimits limits;
  private final boolean triggers;
  private final TableRegister register;
  private final Doubts doubts;
  private final Admission admission;
  private final Deletions deletions;
  private final CatalogFindings findings;
  private final Reconfiguration reconfiguration;
  private final PublicationChanges publication;
  private final TableNotices changes;
  private final UndescribedTables undescribed;

  public SchemaTracker(SourceConfig config, Codecs codecs, LogState state, Outset outset) {
    limits = codecs.limits();
    triggers = outset.triggers();
    register = new TableRegister(config, codecs, outset.currency(), state);
    doubts = new Doubts(register);
    admission = new Admission(config, limits, outset.rules(), register);
    deletions = new Deletions(state.lastTableId(), state.endLsn());
    findings = new CatalogFindings(register, deletions);
    reconfiguration = new Reconfiguration(config, outset.names(), register, admission, doubts);
    Continuity continuity = new Continuity();
    NewLeaves newLeaves = new NewLeaves(continuity);
    publication = new PublicationChanges(register, continuity, doubts);
    changes =
        new TableNotices(config, triggers, register, admission, continuity, newLeaves, doubts);
    undescribed =
        new UndescribedTables(
            config, outset.newestRelation(), register, changes, newLeaves, doubts);
  }

  /** Applies the configuration, which may have been edited, to the tables that the log knows. */
  public void reconfigure() {
    reconfiguration.resume();
  }

  /**
   * Starts anew from the tables that the source has now.
   *
   * @param sameDatabase whether OIDs still mean what they meant. If not, a table that is missing
   *     was not seen to be dropped: it stays in the target, and goes on if it is restored later
   */
  public void restart(List<Description> found, boolean sameDatabase, String reason) {
    reconfiguration.restart(found, sameDatabase, reason);
  }

  public void accept(Notice notice) {
    publication.accept(notice);
    acceptRefusal(notice);
    Notice.Needs needs = notice.needs();
    if (needs != null) {
      register
          .holding(needs.leaf())
          .filter(table -> table.id() == needs.table())
          .ifPresent(table -> widen(table, needs.extents()));
    }
    changes.accept(notice);
    reconfiguration.releaseFormerNames();
    findings.accept(notice);
  }

  public void beginTransaction(long commitLsn) {
    deletions.beginTransaction(commitLsn);
  }

  /** Notes that the open transaction updates or deletes a row of a table. */
  public void noteDelete(Tracked table) {
    deletions.noteDelete(table.id());
  }

  /** Gives up on what the transaction that ends here has begun and not confirmed. */
  public void endTransaction() {
    publication.endTransaction();
    undescribed.endTransaction();
  }

  /** Asks for snapshots of the mirrored tables with these OIDs, and for a look at the catalog. */
  public void distrust(LongPredicate which, String reason) {
    doubts.distrust(which, reason);
  }

  private void acceptRefusal(Notice notice) {
    Notice.Refusal refusal = notice.refusal();
    if (refusal != null) {
      register.holding(refusal.table()).ifPresent(table -> refuse(table, refusal.reason()));
    }
    Long readmitted = notice.readmitted();
    if (readmitted != null) {
      register.withOid(readmitted).ifPresent(admission::readmit);
      doubts.wantLook();
    }
  }

  /** Stops mirroring a table because of what its rows or its snapshots do. */
  public void refuse(Tracked table, String reason) {
    register
        .holding(table.table().oid())
        .ifPresent(current -> admission.refuseUntilProbed(current, reason));
  }

  /** Makes room for values of these extents, by fields that the table has or has widened since. */
  public void widen(Tracked table, Map<Integer, Extent> needs) {
    Map<Integer, Extent> current = new HashMap<>();
    needs.forEach(
        (field, extent) ->
            table.shape().widestOf(field).ifPresent(column -> current.put(column.id(), extent)));
    register.widen(table, current);
  }

  public boolean hasTriggers() {
    return triggers;
  }

  public TargetLimits limits() {
    return limits;
  }

  /** Asks for a snapshot of one leaf. */
  public void invalidate(long leaf, String reason) {
    register.holding(leaf).ifPresent(table -> register.invalidate(table, leaf, reason));
  }

  /** Empties a leaf. One whose rows are filtered does not become valid by that. */
  public void truncate(long leaf) {
    register
        .holding(leaf)
        .filter(table -> table.table().leaf(leaf).map(Leaf::published).orElse(true))
        .ifPresent(table -> register.truncate(table, leaf));
  }

  /**
   * Returns whether a relation that has rows in the stream is the table of a running CREATE TABLE
   * AS.
   */
  public boolean isBeingFilled(long relation, TableName name) {
    return undescribed.isBeingFilled(relation, name);
  }

  /**
   * Mirrors such a table from its first row. Its description must follow in the same transaction.
   */
  public void beginFilling(long relation, TableName name, List<Attribute> columns) {
    undescribed.beginFilling(relation, name, columns);
  }

  /** Returns the table that a relation's rows belong to; without one they are passed over. */
  public Optional<Tracked> receiverOf(long relation, TableName name) {
    return undescribed.receiverOf(relation, name);
  }

  /** Returns whether rows of the table are still to be read as they were under this record. */
  public boolean isCurrent(Tracked table) {
    return register.holding(table.table().oid()).filter(now -> now == table).isPresent();
  }

  /** Returns the mirrored and the refused tables. */
  public List<Known> tables() {
    return register.selected().stream()
        .map(
            table ->
                new Known(
                    table, admission.judged(table.table().oid()), deletions.sawDrop(table.id())))
        .toList();
  }

  public boolean hasOperations() {
    return register.hasOperations();
  }

  /** Returns the operations since the last call. */
  public List<Operation> drain() {
    return register.drain();
  }

  /** Returns, once, whether something suggests that the catalog has more to tell. */
  public boolean takeLookWanted() {
    return doubts.takeLookWanted();
  }
}
