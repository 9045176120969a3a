package io.icemirror.core.model;

import java.util.List;

/**
 * One step of the meta log. It holds whole source transactions, so that after every entry the log
 * describes a state that the source had.
 *
 * @param position counts from 1, without gaps
 * @param time when it was appended, in milliseconds since 1970
 * @param endLsn every transaction that committed before this LSN is in this entry or an earlier one
 * @param commitTime when the last such transaction committed, in milliseconds since 1970
 */
public record Entry(
    long position,
    long epoch,
    long time,
    long endLsn,
    long commitTime,
    List<Operation> operations) {
  public Entry {
    operations = List.copyOf(operations);
  }

  /**
   * Returns whether this entry says anything about the source's contents. The source must bear
   * witness to such an entry, so that a restore to an earlier state is noticed.
   */
  public boolean needsWitness() {
    return operations.stream()
        .anyMatch(
            operation ->
                operation instanceof Operation.Restarted
                    || (operation instanceof Operation.OnTable onTable
                        && TableKind.of(onTable.table()) == TableKind.MIRRORED
                        && !(operation instanceof Operation.Merged
                            || operation instanceof Operation.Lost
                            || operation instanceof Operation.Expired)));
  }
}
