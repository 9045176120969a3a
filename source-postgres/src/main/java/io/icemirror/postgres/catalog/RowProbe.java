package io.icemirror.postgres.catalog;

import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.rows.RowLimit;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.postgres.values.TypeMapping;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Looks through a table that was refused for its rows, to learn whether the cause is gone. */
public final class RowProbe {
  /** No less than what a snapshot's message has for a value beyond the size that we measure. */
  private static final int OVERHEAD_BYTES = 64;

  private RowProbe() {}

  /**
   * Returns why the table must stay refused, with the remedy; empty if a snapshot may succeed.
   *
   * @param connection inside a transaction of its own, which the caller rolls back
   * @param columns the names of the mirrored columns
   * @param rows SQL over {@code t} that is true for the mirrored rows
   */
  public static Optional<String> objection(
      Connection connection,
      SourceTable table,
      List<String> columns,
      String rows,
      TargetLimits limits)
      throws SQLException {
    try {
      Queries.execute(connection, "SET LOCAL row_security = off");
      boolean utf8 = Queries.holds(connection, "SELECT getdatabaseencoding() = 'UTF8'");
      return Queries.holds(connection, findLargeRow(table, columns, rows, limits, utf8))
          ? Optional.of(
              "A row is still too large. Delete or shrink it, or hide the large column with exclude-columns.")
          : Optional.empty();
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      return Optional.of("Its rows cannot be read: " + Queries.reason(e) + ".");
    }
  }

  /** The query fails at a value that a snapshot could not read, convert or print. */
  private static String findLargeRow(
      SourceTable table, List<String> columns, String rows, TargetLimits limits, boolean utf8) {
    StringJoiner sizes = new StringJoiner(", ");
    StringJoiner most = new StringJoiner(", ");
    for (Attribute column : table.liveColumns()) {
      if (columns.contains(column.name())) {
        ValueType type = TypeMapping.first(column.type(), limits);
        sizes.add(size(column, type, utf8));
        most.add(Long.toString(RowLimit.valueBytes(type, limits)));
      }
    }
    long rowBytes = RowLimit.ROW_BYTES - (columns.size() + 1L) * OVERHEAD_BYTES;
    // OFFSET keeps the sizes from being computed twice. Few rows get past the first condition.
    return """
        SELECT true FROM (SELECT ARRAY[%s]::bigint[] AS sizes FROM %s%s.%s t WHERE %s OFFSET 0) r
         WHERE %d < ANY (sizes)
           AND (SELECT sum(size) > %d OR bool_or(size > most) FROM unnest(sizes, ARRAY[%s]::bigint[]) v (size, most))
         LIMIT 1
        """
        .formatted(
            sizes,
            table.partitioned() ? "" : "ONLY ",
            InstalledNames.identifier(table.schema()),
            InstalledNames.identifier(table.name()),
            rows,
            Math.min(RowLimit.GROWING_VALUE_BYTES / 4, rowBytes / Math.max(1, columns.size())),
            rowBytes,
            most);
  }

  /** The length of a text or a bytea is known without reading the value. */
  private static String size(Attribute column, ValueType type, boolean utf8) {
    String value = "t." + InstalledNames.identifier(column.name());
    boolean copiedAsStored = Codecs.readsBinary(column.type(), type);
    String text =
        "octet_length("
            + (utf8 ? "concat(%s)" : "convert_to(concat(%s), 'UTF8')").formatted(value)
            + ")";
    if (!copiedAsStored) {
      return text;
    }
    return switch (type.kind()) {
      case BINARY -> "octet_length(" + value + ")";
      case STRING -> utf8 ? "octet_length(" + value + ")" : text;
      case JSON, JSONB, DECIMAL -> text;
      default -> "num_nonnulls(" + value + ")";
    };
  }
}
