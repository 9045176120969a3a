package io.icemirror.postgres.catalog;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.config.SourceConfig;
import java.util.List;
import java.util.Optional;

/**
 * A table, or a partition or inheritance child of one, whose rows may not reach the stream as that
 * table's.
 */
public record IrregularTable(String schema, String name, Kind kind) {
  /** Why its rows may be missed. */
  public enum Kind {
    FOREIGN,
    UNLOGGED,
    CHILD,
    COLUMNAR,
    DISTRIBUTED,
    VIRTUAL_WITHOUT_KEY
  }

  /**
   * Returns why a table with these irregular members cannot be followed whole, and the remedy;
   * empty if it can.
   */
  public static Optional<String> refusal(List<IrregularTable> irregulars, SourceConfig config) {
    return irregulars.stream().flatMap(irregular -> irregular.refusal(config).stream()).findFirst();
  }

  private Optional<String> refusal(SourceConfig config) {
    TableName table = new TableName(schema, name);
    boolean accepted =
        switch (kind) {
          case FOREIGN, UNLOGGED -> config.excludes(table);
          case CHILD -> config.excludes(table) || config.selects(table);
          case COLUMNAR, DISTRIBUTED, VIRTUAL_WITHOUT_KEY -> false;
        };
    if (accepted) {
      return Optional.empty();
    }
    String without = "name it in source.exclude to do without those rows.";
    return Optional.of(
        switch (kind) {
          case FOREIGN ->
              "Some of its rows are in the foreign table "
                  + table
                  + ", which Postgres does not stream. Detach that, or "
                  + without;
          case UNLOGGED ->
              "Some of its rows are in the unlogged table "
                  + table
                  + ", which Postgres does not stream. Run ALTER TABLE ... SET LOGGED on that, or "
                  + without;
          case CHILD ->
              "Some of its rows are in the child table "
                  + table
                  + ", which is not mirrored. Add that to source.tables, or "
                  + without;
          case COLUMNAR ->
              table
                  + " is stored in columns, which Postgres does not stream. Give it the access method heap, or exclude the table.";
          case DISTRIBUTED ->
              "Citus keeps the rows of "
                  + table
                  + " in shards, which are not in this database's stream. Exclude the table.";
          case VIRTUAL_WITHOUT_KEY ->
              table
                  + " has a virtual generated column and no key, so Postgres cannot publish it. Give it a primary key that is not deferrable, or exclude the table.";
        });
  }
}
