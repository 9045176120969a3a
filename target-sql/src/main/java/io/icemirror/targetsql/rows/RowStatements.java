package io.icemirror.targetsql.rows;

import java.util.List;

/**
 * The statements that write one table's rows.
 *
 * @param prepare DDL for scratch tables, to run before the transaction
 * @param write DML, to run in order inside it
 * @param cleanup DDL that drops the scratch tables
 */
public record RowStatements(List<String> prepare, List<String> write, List<String> cleanup) {
  public RowStatements {
    prepare = List.copyOf(prepare);
    write = List.copyOf(write);
    cleanup = List.copyOf(cleanup);
  }
}
