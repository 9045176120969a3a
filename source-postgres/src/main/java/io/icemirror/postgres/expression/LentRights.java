package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * The owner's rights for one generated column, through the function that a DBA has installed. That
 * function takes no body from its caller, and writes the same one from the catalog.
 *
 * @param number the column's, in the leaf
 */
record LentRights(InstalledNames names, long leaf, int number, String digest) implements Rights {
  private static final String AVAILABLE =
      """
      SELECT pg_has_role(proowner, relowner, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE') FROM pg_proc p, pg_class c
       WHERE proname = 'lend' AND pronamespace = to_regnamespace('@schema@') AND c.oid = ?::oid
      """;

  boolean isAvailable(Connection connection) throws SQLException {
    return Queries.holds(connection, names.sql(AVAILABLE), leaf);
  }

  @Override
  public String define(String function, String result, String query) {
    return Owner.block(
        names
            .sql("PERFORM @schema@.lend('%s', %s, %s, '%s');")
            .formatted(leaf, number, InstalledNames.literal(digest), function));
  }
}
