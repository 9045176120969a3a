package io.icemirror.targetsql.apply;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import io.icemirror.targetsql.jdbc.Jdbc;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** The one row that says whose the target is and how far it has come. Its lock is the fence. */
public record PositionRow(Jdbc jdbc, OwnTables tables) {
  /** The row's contents. {@code cells} has the columns that only one kind of target has, too. */
  public record Stored(TargetOwner owner, Revision revision, long position, Jdbc.Row cells) {
    public long epoch() {
      return revision.epoch();
    }
  }

  public Stored read() {
    return read(owner -> {});
  }

  /** Shows the owner to the caller first, since a newer format may have other columns. */
  public Stored read(Consumer<TargetOwner> check) {
    List<Jdbc.Row> rows = jdbc.query("SELECT * FROM " + tables.position());
    if (rows.size() != 1) {
      throw new MirrorException(
          Kind.NEEDS_ACTION,
          "%s must have one row, but has %d. Restore that table, or choose an empty target."
              .formatted(tables.position(), rows.size()));
    }
    Jdbc.Row row = rows.get(0);
    TargetOwner owner =
        new TargetOwner((int) row.number("format"), row.text("log_id"), row.text("mirror"));
    check.accept(owner);
    return new Stored(
        owner,
        new Revision(owner.logId(), row.number("epoch"), row.number("revision")),
        row.number(tables.positionColumn().toLowerCase(Locale.ROOT)),
        row);
  }

  /** Leaves a higher epoch as it is. The update waits for any commit that is under way. */
  public void raiseEpoch(long epoch) {
    jdbc.execute(
        "UPDATE %s SET EPOCH = %d WHERE EPOCH <= %2$d".formatted(tables.position(), epoch));
  }

  /** Fails if another job has taken over. In a transaction, it keeps others out until the end. */
  public void hold(Revision expected) {
    update(expected, "REVISION = REVISION");
  }

  /** Does the work in a transaction of its own, unless another job has taken over. */
  public void fenced(Revision expected, Runnable work) {
    jdbc.atomically(
        () -> {
          hold(expected);
          work.run();
        });
  }

  /** Begins an apply. {@code assignment} sets a column of the target's own. */
  void advance(Revision expected, long position, String assignment) {
    update(
        expected,
        "REVISION = REVISION + 1, %s = %d, %s"
            .formatted(tables.positionColumn(), position, assignment));
  }

  /** Runs the assignments, and fails if the row is not as expected. */
  public void update(Revision expected, String assignments) {
    String sql =
        "UPDATE %s SET %s WHERE LOG_ID = %s AND EPOCH = %d AND REVISION = %d"
            .formatted(
                tables.position(),
                assignments,
                tables.dialect().text(expected.logId()),
                expected.epoch(),
                expected.number());
    if (jdbc.execute(sql) != 1) {
      throw new MirrorException(
          Kind.PASSING,
          "The target's position has moved since it was read: another job has taken over, or the target was restored or replaced.");
    }
  }
}
