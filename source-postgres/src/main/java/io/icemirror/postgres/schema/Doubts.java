package io.icemirror.postgres.schema;

import java.util.function.LongPredicate;

/** Turns what the stream cannot prove into snapshots, and into looks at the catalog. */
final class Doubts {
  private final TableRegister register;
  private boolean lookWanted;

  Doubts(TableRegister register) {
    this.register = register;
  }

  /** Asks for a snapshot of the table, and for a look at the catalog. */
  void distrust(Tracked table, String reason) {
    register.invalidate(table, reason);
    wantLook();
  }

  /** Does the same for the table that a relation belongs to, if that is mirrored. */
  void distrustHolder(long relation, String reason) {
    register.holding(relation).ifPresent(table -> register.invalidate(table, reason));
    wantLook();
  }

  /** Does the same for the mirrored tables with these OIDs. */
  void distrust(LongPredicate which, String reason) {
    register.mirrored().stream()
        .filter(table -> which.test(table.table().oid()))
        .forEach(table -> distrust(table, reason));
  }

  void wantLook() {
    lookWanted = true;
  }

  boolean takeLookWanted() {
    boolean wanted = lookWanted;
    lookWanted = false;
    return wanted;
  }
}
