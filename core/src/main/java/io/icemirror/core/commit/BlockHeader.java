package io.icemirror.core.commit;

import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import java.util.List;

/**
 * What the committer must know of a block of the stream.
 *
 * @param number counts from 1 in each epoch
 * @param segment only blocks of one segment may share a file; see the package's description
 * @param whole whether it ends between transactions
 * @param endLsn every transaction that committed before this LSN is in this block or an earlier one
 * @param commitTime when the last of those committed, in milliseconds since 1970
 * @param operations what happened just before its rows
 */
public record BlockHeader(
    long epoch,
    long number,
    long segment,
    boolean whole,
    long endLsn,
    long commitTime,
    List<Operation> operations) {
  public BlockHeader {
    operations = List.copyOf(operations);
  }

  /** Returns whether it asks for a snapshot, or widens a column, for which a snapshot may wait. */
  public boolean isUrgent() {
    return operations.stream()
        .anyMatch(
            operation ->
                operation instanceof Operation.SnapshotWanted
                    || operation instanceof Operation.Defined defined
                        && defined.changes().stream()
                            .anyMatch(change -> change.kind() == SchemaChange.Kind.COLUMN_WIDENED));
  }
}
