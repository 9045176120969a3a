package io.icemirror.postgres.schema;

import io.icemirror.postgres.catalog.Notice;
import java.util.List;

/** Follows the commands that alter the publication, and finds the leaves that they left out. */
final class PublicationChanges {
  private final TableRegister register;
  private final Continuity continuity;
  private final Doubts doubts;

  /** Whether the open transaction has begun to alter a publication, and not yet said how. */
  private boolean republishing;

  PublicationChanges(TableRegister register, Continuity continuity, Doubts doubts) {
    this.register = register;
    this.continuity = continuity;
    this.doubts = doubts;
  }

  void accept(Notice notice) {
    Notice.Republication change = notice.republication();
    if (notice.republishing() && republishing || change != null && change.altered()) {
      distrustAll();
    }
    republishing = notice.republishing() || republishing && change == null;
    if (change == null) {
      return;
    }
    continuity.note(change);
    for (Tracked known : register.mirrored()) {
      Continuity.Result result = continuity.apply(change, known.table());
      if (!result.table().equals(known.table())) {
        Tracked after = register.record(known, result.table(), List.of());
        result.gaps().forEach(leaf -> register.invalidate(after, leaf, Continuity.GAP));
      }
    }
    doubts.wantLook();
  }

  void endTransaction() {
    if (republishing) {
      distrustAll();
    }
    republishing = false;
  }

  private void distrustAll() {
    doubts.distrust(oid -> true, "the publication was altered");
  }
}
