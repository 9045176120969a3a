package io.icemirror.postgres.catalog;

import java.util.List;

/**
 * How one leaf computes a column that the stream leaves out. The expression itself stays in
 * Postgres, since reading its text takes a lock, and the text may hold a secret.
 *
 * @param digest of the parsed expression, which no rename changes
 * @param inputs the columns that it reads, in the leaf's order; {@link #TABLE_OID} may be the first
 */
public record Generation(String column, String digest, List<String> inputs) {
  /** The one system column that a generated column may read. */
  public static final String TABLE_OID = "tableoid";
}
