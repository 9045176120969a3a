package io.icemirror.postgres.schema;

import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange.Kind;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.Currency;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.catalog.Spelling;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.postgres.values.Extent;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Turns what the stream says about tables into operations of the log. Used by one thread. */
public final class SchemaTracker {
  private static final String GAP = "it may have been out of the publication for a moment";

  /**
   * The source when the stream was taken over.
   *
   * @param triggers whether event triggers describe DDL as it happens
   * @param newestRelation relations with a higher OID were made since
   */
  public record Outset(boolean triggers, long newestRelation, RuleCheck rules, Currency currency) {}

  /**
   * A selected table as the stream has left it.
   *
   * @param judged for a refused table, the description that refused it; null if a new one is needed
   * @param sawDrop whether a relation was dropped since the table's last {@link Spelling.Check}
   */
  public record Known(Tracked table, @Nullable Description judged, boolean sawDrop) {}

  private final SourceConfig config;
  private final TargetLimits limits;
  private final Outset outset;
  private final TableRegister register;
  private final Admission admission;
  private final Deletions deletions;
  private final CatalogFindings findings;
  private final Continuity continuity = new Continuity();

  private final NewLeaves newLeaves = new NewLeaves(continuity);

  /** Whether the open transaction has begun to alter a publication, and not yet said how. */
  private boolean republishing;

  private boolean lookWanted;

  public SchemaTracker(SourceConfig config, Codecs codecs, LogState state, Outset outset) {
    this.config = config;
    this.outset = outset;
    this.register = new TableRegister(config, codecs, outset.currency(), state);
    this.deletions = new Deletions(state.lastTableId(), state.endLsn());
    this.findings = new CatalogFindings(register, deletions);
    this.admission = new Admission(config, codecs.limits(), outset.rules(), register);
    this.limits = codecs.limits();
  }

  /** Applies the configuration, which may have been edited, to the tables that the log knows. */
  public void reconfigure() {
    register.moveToMappedSchemas();
    for (Tracked known : register.all()) {
      SourceTable table = known.table();
      if (known.selected() && !config.selects(table.tableName())) {
        register.end(known, false);
      } else if (known.mirrored()
          && !admission.refuses(known, Description.found(table, List.of(), null), table, false)) {
        register.record(known, table, List.of());
      }
    }
  }

  /**
   * Starts anew from the tables that the source has now.
   *
   * @param sameDatabase whether OIDs still mean what they meant. If not, a table that is missing
   *     was not seen to be dropped: it stays in the target, and goes on if it is restored later
   */
  public void restart(List<Description> found, boolean sameDatabase, String reason) {
    register.moveToMappedSchemas();
    RestartMatch restart =
        RestartMatch.match(
            register.all(), found.stream().map(Description::table).toList(), sameDatabase);
    for (Tracked gone : restart.unmatched()) {
      if (gone.selected()) {
        register.end(gone, sameDatabase && config.selects(gone.shape().source()));
      }
      if (!sameDatabase) {
        register.forgetOid(gone.id());
      }
    }
    for (Description told : found) {
      Tracked known = restart.matches().get(told.table().oid());
      if (!admission.refuses(known, told, told.table(), true)) {
        register.invalidate(
            register.start(known, told.table(), List.of(), Kind.TABLE_ADDED), reason);
      }
    }
  }

  public void accept(Notice notice) {
    acceptPublication(notice);
    acceptProbation(notice);
    Notice.Needs needs = notice.needs();
    if (needs != null) {
      register
          .holding(needs.leaf())
          .filter(table -> table.id() == needs.table())
          .ifPresent(table -> widen(table, needs.extents()));
    }
    dropAll(notice.dropped());

    notice.dropped().forEach(register::noteDropped);

    notice.absorbed().forEach(oid -> end(oid, true));
    notice.unselected().forEach(oid -> unselect(oid, notice.names().get(oid)));
    List<Long> born = newLeaves.accept(notice);
    // Oldest first, so that of two names that collide in the target, the older table's is kept.
    notice.descriptions().stream()
        .sorted(Comparator.comparingLong(Description::subject))
        .forEach(description -> accept(description, notice.doubtful(), born));
    reform(notice.forms());
    findings.accept(notice);
    for (long leaf : notice.rewritten()) {
      register
          .holding(leaf)
          .ifPresent(table -> register.invalidate(table, leaf, "its values were rewritten"));
    }
    for (long suspect : notice.suspects()) {
      lookWanted = true;
      register
          .holding(suspect)
          .ifPresent(table -> register.invalidate(table, "a schema change could not be described"));
    }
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
    if (republishing) {
      distrustAll();
    }
    for (long oid : newLeaves.endTransaction()) {
      register
          .holding(oid)
          .ifPresent(table -> distrust(table, "its first rows may not have been published"));
    }
    republishing = false;
  }

  private void acceptPublication(Notice notice) {
    Notice.Republication change = notice.republication();
    if (notice.republishing() && republishing || change != null && change.altered()) {
      distrustAll();
    }
    republishing = notice.republishing() || republishing && change == null;
    if (change == null) {
      return;
    }
    continuity.note(change);
    for (Tracked known : mirrored()) {
      Continuity.Result result = continuity.apply(change, known.table());
      if (!result.table().equals(known.table())) {
        Tracked after = register.record(known, result.table(), List.of());
        result.gaps().forEach(leaf -> register.invalidate(after, leaf, GAP));
      }
    }
    lookWanted = true;
  }

  private void distrustAll() {
    distrust(oid -> true, "the publication was altered");
  }

  /** Asks for snapshots of the mirrored tables with these OIDs, and for a look at the catalog. */
  public void distrust(LongPredicate which, String reason) {
    mirrored().stream()
        .filter(table -> which.test(table.table().oid()))
        .forEach(table -> distrust(table, reason));
  }

  private void acceptProbation(Notice notice) {
    Notice.Refusal refusal = notice.refusal();
    if (refusal != null) {
      register.holding(refusal.table()).ifPresent(table -> refuse(table, refusal.reason()));
    }
    Long readmitted = notice.readmitted();
    if (readmitted != null) {
      register.withOid(readmitted).ifPresent(admission::endProbation);
      lookWanted = true;
    }
  }

  /** The patterns in Postgres may be those of another configuration, and then the job's count. */
  private void unselect(long oid, @Nullable TableName name) {
    if (name != null && config.selects(name)) {
      register
          .holding(oid)
          .ifPresent(table -> distrust(table, "a schema change was not described"));
      lookWanted = true;
    } else {
      end(oid, false);
    }
  }

  private void end(long oid, boolean dropped) {
    admission.reconsider(oid);
    register
        .withOid(oid)
        .filter(Tracked::selected)
        .ifPresent(table -> register.end(table, dropped));
  }

  private void dropAll(List<Long> dropped) {
    dropped.forEach(oid -> end(oid, true));
    Set<Long> gone = new HashSet<>(dropped);
    for (long oid : dropped) {
      register
          .holding(oid)
          .ifPresent(
              table -> {
                List<Leaf> left =
                    table.table().leaves().stream()
                        .filter(leaf -> Collections.disjoint(leaf.chain(), gone))
                        .toList();
                register.record(table, table.table().withLeaves(left), List.of());
              });
    }
  }

  private void reform(Map<String, String> forms) {
    for (Tracked known : forms.isEmpty() ? List.<Tracked>of() : mirrored()) {
      if (!Collections.disjoint(known.table().forms().keySet(), forms.keySet())) {
        invalidateIfReformed(
            known.table(), register.record(known, known.table().withForms(forms), List.of()));
      }
    }
  }

  private void invalidateIfReformed(SourceTable old, Tracked after) {
    if (after.table().reformsValuesOf(old)) {
      register.invalidate(after, "an enum label or a composite type of its columns changed");
    }
  }

  private void accept(Description description, boolean doubtful, List<Long> born) {
    SourceTable told = continuity.current(description.table());
    Tracked known = register.withOid(told.oid()).orElse(null);
    lookWanted |=
        doubtful
            || description.subject() == 0
            || told.leaves().stream().anyMatch(leaf -> !leaf.published());
    if (!config.selects(told.tableName())) {
      end(told.oid(), false);
    } else if (known != null && known.mirrored()) {
      update(known, description, told, doubtful, born);
    } else if (description.whole()) {
      release(told);
      start(
          known != null ? known : register.orphan(told).orElse(null),
          description,
          told,
          born,
          description.fromTrigger());
    } else {
      admission.reconsider(told.oid());
      lookWanted = true;
    }
    told.leaves().stream()
        .map(Leaf::oid)
        .filter(leaf -> register.holding(leaf).isEmpty())
        .forEach(newLeaves::passOver);
  }

  /**
   * Mirrors a table, unless it is refused.
   *
   * @param appears whether it came into being, or into the patterns, at this place in the stream.
   *     Rows may have moved into it, so the target must not pass this place without it
   */
  private void start(
      @Nullable Tracked known,
      Description description,
      SourceTable table,
      List<Long> born,
      boolean appears) {
    boolean streamed =
        table.leaves().stream().allMatch(leaf -> leaf.published() && born.contains(leaf.oid()));
    if (!admission.refuses(known, description, table, !streamed)) {
      register.start(
          known, table, born, appears && known == null ? Kind.TABLE_CREATED : Kind.TABLE_ADDED);
    }
  }

  private void update(
      Tracked known, Description description, SourceTable told, boolean doubtful, List<Long> born) {
    SourceTable old = known.table();
    if (description.subject() == old.oid() && Reconciler.outdated(old, told, doubtful)) {
      distrust(known, "it was changed by a transaction that saw an older catalog");
      return;
    }
    List<Leaf> departed = Reconciler.departed(old, description);
    lookWanted |= !departed.isEmpty();
    Continuity.Result published = continuity.compare(old, told, description.fromTrigger());
    SourceTable now =
        Reconciler.merge(
            old, description.subject(), published.table(), doubtful ? List.of() : departed);
    boolean rekeyed = !now.key().equals(old.key());
    if (rekeyed && doubtful) {
      now = now.withKey(List.of());
    }
    release(told);
    if (admission.refuses(known, description, now, false)) {
      return;
    }
    Tracked after = register.record(known, now, born);
    boolean keyLostUnseen = rekeyed && !description.fromTrigger() && !old.key().isEmpty();
    if (keyLostUnseen
        || Reconciler.changedUnseen(old, now)
        || Reconciler.rewrittenUnseen(old, now, outset.triggers())) {
      distrust(after, "it was changed without a description in the stream");
    }
    invalidateIfReformed(old, after);
    published.gaps().forEach(leaf -> register.invalidate(after, leaf, GAP));
    if (doubtful) {
      departed.forEach(
          leaf -> register.invalidate(after, leaf.oid(), "a partition may have been detached"));
    }
  }

  /**
   * Takes the members of a table from any other that we hold them in: they were attached or
   * detached.
   */
  private void release(SourceTable table) {
    dropAll(
        table.leaves().stream()
            .flatMap(leaf -> leaf.chain().stream())
            .distinct()
            .filter(
                member ->
                    register
                        .holding(member)
                        .filter(holder -> holder.table().oid() != table.oid())
                        .isPresent())
            .toList());
  }

  /** Asks for a snapshot of the table, and for a look at the catalog. */
  private void distrust(Tracked table, String reason) {
    register.invalidate(table, reason);
    lookWanted = true;
  }

  /** Stops mirroring a table because of what its rows or its snapshots do. */
  public void refuse(Tracked table, String reason) {
    register
        .holding(table.table().oid())
        .ifPresent(current -> admission.putOnProbation(current, reason));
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
    return outset.triggers();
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
    return newLeaves.isFilling() && isUnheardOf(relation, name);
  }

  /**
   * Mirrors such a table from its first row. Its description must follow in the same transaction.
   */
  public void beginFilling(long relation, TableName name, List<Attribute> columns) {
    newLeaves.trust(relation);
    startUndescribed(relation, name, columns, List.of(relation));
  }

  /** Returns the table that a relation's rows belong to; without one they are passed over. */
  public Optional<Tracked> receiverOf(long relation, TableName name) {
    if (relation > outset.newestRelation() && isUnheardOf(relation, name)) {
      // No trigger saw it made. It may be a partition with hidden columns, so it gets none for now.
      startUndescribed(relation, name, List.of(), List.of());
    }
    Optional<Tracked> table = register.holding(relation);
    if (table.isEmpty()) {
      lookWanted |= newLeaves.passOver(relation) && config.selects(name);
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
      long oid, TableName name, List<Attribute> columns, List<Long> born) {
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
    start(
        register.orphan(table).orElse(null),
        Description.found(table, List.of(), null),
        table,
        born,
        true);
    lookWanted |= born.isEmpty();
  }

  /** Returns whether rows of the table are still to be read as they were under this record. */
  public boolean isCurrent(Tracked table) {
    return register.holding(table.table().oid()).filter(now -> now == table).isPresent();
  }

  /** Returns the mirrored and the refused tables. */
  public List<Known> tables() {
    return register.all().stream()
        .filter(Tracked::selected)
        .map(
            table ->
                new Known(
                    table, admission.judged(table.table().oid()), deletions.sawDrop(table.id())))
        .toList();
  }

  private List<Tracked> mirrored() {
    return register.all().stream().filter(Tracked::mirrored).toList();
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
    boolean wanted = lookWanted;
    lookWanted = false;
    return wanted;
  }
}
