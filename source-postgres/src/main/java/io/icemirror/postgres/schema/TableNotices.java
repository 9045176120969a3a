package io.icemirror.postgres.schema;

import io.icemirror.core.model.SchemaChange.Kind;
import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.config.SourceConfig;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows what notices say of tables: that they came, changed, were rewritten or went. */
final class TableNotices {
  private final SourceConfig config;
  private final boolean triggers;
  private final TableRegister register;
  private final Admission admission;
  private final Continuity continuity;
  private final NewLeaves newLeaves;
  private final Doubts doubts;

  TableNotices(
      SourceConfig config,
      boolean triggers,
      TableRegister register,
      Admission admission,
      Continuity continuity,
      NewLeaves newLeaves,
      Doubts doubts) {
    this.config = config;
    this.triggers = triggers;
    this.register = register;
    this.admission = admission;
    this.continuity = continuity;
    this.newLeaves = newLeaves;
    this.doubts = doubts;
  }

  void accept(Notice notice) {
    dropAll(notice.dropped());

    notice.dropped().forEach(register::noteDropped);

    notice.absorbed().forEach(oid -> end(oid, true));
    notice.unselected().forEach(oid -> unselect(oid, notice.names().get(oid)));
    List<Long> createdInStream = newLeaves.accept(notice);
    // Oldest first, so that of two names that collide in the target, the older table's is kept.
    notice.descriptions().stream()
        .sorted(Comparator.comparingLong(Description::subject))
        .forEach(description -> accept(description, notice.doubtful(), createdInStream));
    reform(notice.forms());

    for (long leaf : notice.rewritten()) {
      register
          .holding(leaf)
          .ifPresent(table -> register.invalidate(table, leaf, "its values were rewritten"));
    }
    notice
        .suspects()
        .forEach(oid -> doubts.distrustHolder(oid, "a schema change could not be described"));
  }

  /** The patterns in Postgres may be those of another configuration, and then the job's count. */
  private void unselect(long oid, @Nullable TableName name) {
    if (name != null && config.selects(name)) {
      doubts.distrustHolder(oid, "a schema change was not described");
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
    for (Tracked known : forms.isEmpty() ? List.<Tracked>of() : register.mirrored()) {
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

  private void accept(Description description, boolean doubtful, List<Long> createdInStream) {
    SourceTable told = continuity.current(description.table());
    Tracked known = register.withOid(told.oid()).orElse(null);
    if (doubtful
        || description.subject() == 0
        || told.leaves().stream().anyMatch(leaf -> !leaf.published())) {
      doubts.wantLook();
    }
    if (!config.selects(told.tableName())) {
      end(told.oid(), false);
    } else if (known != null && known.mirrored()) {
      update(known, description, told, doubtful, createdInStream);
    } else if (description.whole()) {
      release(told);
      start(
          known != null ? known : register.orphan(told).orElse(null),
          description,
          told,
          createdInStream,
          description.fromTrigger());
    } else {
      admission.reconsider(told.oid());
      doubts.wantLook();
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
  void start(
      @Nullable Tracked known,
      Description description,
      SourceTable table,
      List<Long> createdInStream,
      boolean appears) {
    boolean streamed =
        table.leaves().stream()
            .allMatch(leaf -> leaf.published() && createdInStream.contains(leaf.oid()));
    if (!admission.refuses(known, description, table, !streamed)) {
      register.start(
          known,
          table,
          createdInStream,
          appears && known == null ? Kind.TABLE_CREATED : Kind.TABLE_ADDED);
    }
  }

  private void update(
      Tracked known,
      Description description,
      SourceTable told,
      boolean doubtful,
      List<Long> createdInStream) {
    SourceTable old = known.table();
    if (description.subject() == old.oid() && Reconciler.outdated(old, told, doubtful)) {
      doubts.distrust(known, "it was changed by a transaction that saw an older catalog");
      return;
    }
    List<Leaf> departed = Reconciler.departed(old, description);
    if (!departed.isEmpty()) {
      doubts.wantLook();
    }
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
    Tracked after = register.record(known, now, createdInStream);
    boolean keyLostUnseen = rekeyed && !description.fromTrigger() && !old.key().isEmpty();
    if (keyLostUnseen
        || Reconciler.changedUnseen(old, now)
        || Reconciler.rewrittenUnseen(old, now, triggers)) {
      doubts.distrust(after, "it was changed without a description in the stream");
    }
    invalidateIfReformed(old, after);
    published.gaps().forEach(leaf -> register.invalidate(after, leaf, Continuity.GAP));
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
}
