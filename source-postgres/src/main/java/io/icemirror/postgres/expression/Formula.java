package io.icemirror.postgres.expression;

import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.Generation;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.catalog.StoredText;
import io.icemirror.postgres.values.PgType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A generated column of one leaf, with all that is needed to compute it.
 *
 * @param inputTypes the OIDs, in the order of the generation's inputs
 */
public record Formula(long leaf, Generation generation, List<Long> inputTypes, PgType type) {
  private static final long OID_TYPE = 26;

  // A dropped column's number is never used again, so the inputs are still in the same order.
  private static final String FIND =
      """
      SELECT %s FROM pg_attrdef, LATERAL (
        SELECT coalesce(array_agg(attnum ORDER BY attnum), '{}'), coalesce(array_agg(attname ORDER BY attnum), '{}')
          FROM pg_attribute WHERE attrelid = adrelid
           AND attnum IN (SELECT m[1]::int2 FROM regexp_matches(adbin::text, ':varattno (-?[0-9]+)', 'g') m)) inputs (numbers, names),
        LATERAL (SELECT jsonb_build_object(
          'text', CASE WHEN ? THEN pg_get_expr(adbin, adrelid) ELSE '' END, 'tree', adbin::text, 'number', adnum,
          'stored', (SELECT attgenerated = 's' FROM pg_attribute WHERE attrelid = adrelid AND attnum = adnum),
          'numbers', numbers, 'names', names,
          'type', (SELECT format_type(t.oid, CASE WHEN typmodin = 0 THEN -1 ELSE ? END) FROM pg_type t WHERE t.oid = ?::oid))) f (found)
       WHERE adrelid = ?::oid AND left(encode(sha256(convert_to(adbin::text, 'SQL_ASCII')), 'hex'), 16) = ?
         AND found ->> 'text' IS NOT NULL AND found ->> 'type' IS NOT NULL
      """
          .formatted(StoredText.of("found"));

  /** The expression as the catalog has it now, with its inputs' numbers and names in the leaf. */
  record Found(
      String text,
      String tree,
      int number,
      boolean stored,
      List<Integer> numbers,
      List<String> names,
      String type) {}

  /** Returns the formulas of a leaf's generated columns that the stream leaves out. */
  public static List<Formula> of(SourceTable table, SourceTable.Leaf leaf) {
    if (leaf.generations().isEmpty()) {
      return List.of();
    }
    Map<String, PgType> types =
        table.liveColumns().stream().collect(Collectors.toMap(Attribute::name, Attribute::type));
    types.put(Generation.TABLE_OID, PgType.of(OID_TYPE));
    return leaf.generations().stream()
        .filter(each -> types.keySet().containsAll(each.inputs()))
        .flatMap(
            each ->
                Optional.ofNullable(types.get(each.column())).stream()
                    .map(
                        type ->
                            new Formula(
                                leaf.oid(),
                                each,
                                each.inputs().stream().map(types::get).map(PgType::oid).toList(),
                                type)))
        .toList();
  }

  public String column() {
    return generation.column();
  }

  /** Throws if the connected role may not compute it. It takes no lock. */
  public void requireSafe(Connection connection, InstalledNames names)
      throws SQLException, UnusableExpressionException {
    Found found = find(connection, false).orElse(null);
    ExpressionContext context = found == null ? null : readContext(connection, found).orElse(null);
    if (found != null && context != null) {
      rights(connection, names, found, context);
    }
  }

  /** Returns the expression, whose inputs are those of the generation under their present names. */
  PrintedExpression compile(Connection connection, InstalledNames names)
      throws SQLException, UnusableExpressionException {
    UndoneTransaction undone = new UndoneTransaction(connection);
    try (undone) {
      Found found = find(connection, true).orElseThrow(this::gone);
      ExpressionContext context = readContext(connection, found).orElseThrow(this::gone);
      return new PrintedExpression(
          found.text(),
          IntStream.range(0, inputTypes.size())
              .mapToObj(
                  i -> new PrintedExpression.Input(found.names().get(i), context.types().get(i)))
              .toList(),
          found.type(),
          rights(connection, names, found, context),
          // A virtual column is computed by whoever reads it, as our snapshots do.
          found.stored() ? context.writerSettings() : null);
    }
  }

  private Optional<Found> find(Connection connection, boolean withText) throws SQLException {
    return Queries.first(
        connection,
        FIND,
        row -> Json.read(StoredText.read(row, 1), Found.class),
        withText,
        type.typmod(),
        type.oid(),
        leaf,
        generation.digest());
  }

  private Optional<ExpressionContext> readContext(Connection connection, Found found)
      throws SQLException {
    return ExpressionContext.read(
        connection,
        leaf,
        found.numbers().stream().mapToInt(Integer::intValue).toArray(),
        inputTypes.stream().mapToLong(Long::longValue).toArray());
  }

  private @Nullable Rights rights(
      Connection connection, InstalledNames names, Found found, ExpressionContext context)
      throws SQLException, UnusableExpressionException {
    if (!context.isUnsafe(connection, found.tree())) {
      return context.rightsFor(found.text() + "::" + found.type());
    }
    LentRights lent = new LentRights(names, leaf, found.number(), generation.digest());
    if (!lent.isAvailable(connection)) {
      throw context.unsafe(
          "Its generated column " + column(), "hide the column with exclude-columns");
    }
    return lent;
  }

  private UnusableExpressionException gone() {
    return new UnusableExpressionException(
        "generated column %s no longer has the expression that its rows were written under"
            .formatted(column()));
  }
}
