package io.icemirror.duckdb;

import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.TargetState;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.targetsql.apply.OwnTables;
import io.icemirror.targetsql.apply.PositionRow;
import io.icemirror.targetsql.apply.TableRecords;
import io.icemirror.targetsql.apply.TargetOwner;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The mirror's own tables: {@code icemirror.position} and {@code icemirror.tables}. */
public record DuckDbOwnTables(DuckDbConnection db) {
  private static final String POSITION = "position";
  private static final String RECORDS = "tables";

  static final OwnTables LAYOUT =
      new OwnTables(DuckDbDialect.INSTANCE, name(POSITION), name(RECORDS), "position", true);

  private static String name(String table) {
    return DuckDbDialect.INSTANCE.table(new TableName(DuckDbConnection.SCHEMA, table));
  }

  /** Returns the position row, after showing its owner; empty if no mirror has claimed the file. */
  public Optional<PositionRow.Stored> position(Consumer<TargetOwner> check) {
    return db.hasOwn(POSITION)
        ? Optional.of(new PositionRow(db, LAYOUT).read(check))
        : Optional.empty();
  }

  /** Returns the target's state as far as its own tables give it, in the open transaction. */
  public TargetState state() {
    return position(owner -> {})
        .map(
            row ->
                new TargetState(
                    row.epoch(),
                    row.revision().number(),
                    row.position(),
                    new TableRecords(db, LAYOUT).read(),
                    Set.of(),
                    Long.MAX_VALUE))
        .orElseGet(() -> new TargetState(0, 0, 0, Map.of(), Set.of(), Long.MAX_VALUE));
  }

  void createIfMissing(TargetOwner owner) {
    if (db.hasOwn(POSITION) && db.hasRows("FROM " + LAYOUT.position())) {
      return;
    }
    db.atomically(
        () -> {
          db.createOwn(
              POSITION,
              "format INTEGER, log_id VARCHAR, mirror VARCHAR, epoch BIGINT, revision BIGINT,"
                  + " position BIGINT, live BIGINT");
          db.createOwn(
              RECORDS,
              "id INTEGER, schema_name VARCHAR, table_name VARCHAR, position BIGINT, shape VARCHAR");
          db.execute(
              "INSERT INTO " + LAYOUT.position() + " VALUES (?, ?, ?, 0, 0, 0, 0)",
              owner.format(),
              owner.logId(),
              owner.mirror());
        });
  }
}
