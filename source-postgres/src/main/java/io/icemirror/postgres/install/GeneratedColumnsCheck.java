package io.icemirror.postgres.install;

import io.icemirror.core.model.Finding;
import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.StoredText;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.schema.Omissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds the generated columns whose value depends on a setting that the job cannot see. */
final class GeneratedColumnsCheck {
  /** From this version on, the stream has the stored values. */
  private static final int STREAMED_FROM = 18;

  // The parsed expression makes text, by a type's output function or by a function that is not
  // built in. It also has a bytea, a float or a geometric value, or an array of the first two.
  private static final String PRINTING =
      """
      SELECT DISTINCT coalesce(pg_partition_root(adrelid), adrelid)::oid::int8, %s
        FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
       WHERE attgenerated = 's'
         AND adbin::text ~ ':resulttype (25|104[23]) :resultcollid \\d+ :coerceformat|:funcid \\d{5,} :funcresulttype (25|104[23]) '
         AND adbin::text ~ 'type (17|70[01]|60[0-4]|628|718|1001|102[12]) '
       ORDER BY 1, 2
      """
          .formatted(StoredText.of("attname"));

  private GeneratedColumnsCheck() {}

  /** {@code selected} has the tables' names by OID. */
  static List<Finding> run(
      Connection connection, Map<Long, TableName> selected, SourceConfig config)
      throws SQLException {
    List<Finding> findings = new ArrayList<>();
    if (Queries.majorVersion(connection) >= STREAMED_FROM) {
      return findings;
    }
    for (Map.Entry<Long, String> column :
        Queries.list(
            connection, PRINTING, row -> Map.entry(row.getLong(1), StoredText.read(row, 2)))) {
      TableName table = selected.get(column.getKey());
      if (table != null && !Omissions.isRuledOut(table, column.getValue(), config)) {
        findings.add(
            Finding.warning(
                "generated columns",
                ("%s.%s may print a float or a bytea. The job computes it under the extra_float_digits and bytea_output of the"
                        + " table's owner or the database, so a session that sets its own can store another value than the target gets."
                        + " Keep those settings alike for all writers; `icemirror verify --repair` mends a difference.")
                    .formatted(table, column.getValue())));
      }
    }
    return findings;
  }
}
