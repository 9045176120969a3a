package io.icemirror.postgres.expression;

import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.StoredText;
import io.icemirror.postgres.expression.RowFilter.Operand;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Has Postgres parse one condition against an empty temporary table. From then on only the text
 * that Postgres prints for it is used, so the user's own text reaches no query that reads rows.
 */
final class FilterCheck {
  private static final String REMEDY = "Correct it and restart the job";
  private static final String NOT_IMMUTABLE = "42P17";
  private static final String NO_COLUMN = "42703";
  private static final String RUN = "icemirror_run(text)";

  private static final String PARSED =
      """
      SELECT %s FROM pg_constraint, jsonb_build_object(
        'text', pg_get_expr(conbin, conrelid), 'tree', conbin::text, 'places', coalesce(conkey, '{}')) parsed
       WHERE connamespace = pg_my_temp_schema() AND conname = 'icemirror_filter'
      """
          .formatted(StoredText.of("parsed"));

  /** {@code places} are those of the columns that it reads, from 1. */
  record Parsed(String text, String tree, List<Integer> places) {}

  private final Connection connection;
  private final RowFilter filter;
  private final String condition;
  private final String table;

  FilterCheck(Connection connection, RowFilter filter, String condition) {
    this.connection = connection;
    this.filter = filter;
    this.condition = condition;
    this.table = "pg_temp." + InstalledNames.identifier(filter.qualifierIn(condition));
  }

  PrintedExpression run() throws SQLException, UnusableExpressionException {
    if (!ExpressionText.isEnclosed(condition)) {
      throw faulty("is not one expression");
    }
    UndoneTransaction undone = new UndoneTransaction(connection);
    try (undone) {
      List<Operand> columns = filter.columns();
      ExpressionContext context =
          ExpressionContext.read(
                  connection,
                  filter.table(),
                  columns.stream().mapToInt(Operand::number).toArray(),
                  columns.stream().mapToLong(Operand::type).toArray())
              .orElseThrow(() -> faulty("needs a table or a type that is gone"));
      makeTable(context);
      Parsed parsed = parse();
      if (context.isUnsafe(connection, parsed.tree())) {
        throw context.unsafe("Its where", "do without that");
      }
      // Postgres tests immutability only here, and on the way calls functions of constants.
      alter("ADD \"icemirror filter\" boolean GENERATED ALWAYS AS (%s\n) STORED");
      return new PrintedExpression(
          parsed.text(),
          parsed.places().stream()
              .map(
                  place ->
                      new PrintedExpression.Input(
                          columns.get(place - 1).name(), context.types().get(place - 1)))
              .toList(),
          null,
          context.rightsFor(parsed.text()),
          null);
    } catch (SQLException e) {
      if (EvaluationFailures.isPassing(e)) {
        throw e;
      }
      throw explain(e);
    }
  }

  private void makeTable(ExpressionContext context) throws SQLException {
    Owner owner = context.ownerForParsing();
    String columns =
        IntStream.range(0, filter.columns().size())
            .mapToObj(
                i ->
                    InstalledNames.identifier(filter.columns().get(i).name())
                        + " "
                        + context.types().get(i))
            .collect(Collectors.joining(", "));
    Queries.execute(
        connection,
        "SET LOCAL search_path = pg_catalog, pg_temp;"
            + Owner.block(
                "CREATE TABLE %s (%s);".formatted(table, columns)
                    + owner.create(RUN, "void", "plpgsql", "BEGIN EXECUTE $1; END")
                    + (context.lendable()
                        ? owner.handOver("TABLE " + table)
                            + owner.handOver("FUNCTION pg_temp." + RUN)
                        : "")));
  }

  private Parsed parse() throws SQLException, UnusableExpressionException {
    alter("ADD CONSTRAINT icemirror_filter CHECK (%s\n) NOT VALID");
    Queries.execute(
        connection, "SET LOCAL search_path = pg_catalog, pg_temp;" + UndoneTransaction.FORGET);
    Parsed parsed =
        Queries.first(connection, PARSED, row -> Json.read(StoredText.read(row, 1), Parsed.class))
            .orElseThrow(() -> faulty("is not one expression"));
    if (parsed.places().stream().anyMatch(place -> place < 1 || place > filter.columns().size())) {
      throw faulty("reads a system column or the row as a whole");
    }
    Optional<String> moment = ExpressionText.frozenMoment(condition, parsed.text());
    if (moment.isPresent()) {
      throw faulty("is not immutable, because '%s' changes with time".formatted(moment.get()));
    }
    Optional<String> naming = ExpressionText.typeOfNamingConstant(parsed.text());
    if (naming.isPresent()) {
      throw faulty(
          "is not immutable, because a rename can give its %s constant another meaning. An OID, written as a number, keeps its meaning"
              .formatted(naming.get()));
    }
    return parsed;
  }

  private void alter(String action) throws SQLException {
    Queries.text(
        connection,
        "SELECT pg_temp.icemirror_run(?)",
        "ALTER TABLE " + table + " " + action.formatted(condition));
  }

  private static UnusableExpressionException explain(SQLException failure) {
    if (NOT_IMMUTABLE.equals(failure.getSQLState())) {
      return faulty(
          "is not immutable: it depends on more than the row, such as the time or the time zone");
    }
    String reason =
        Queries.reason(failure).replace("CHECK", "where").replace("check constraint", "where");
    if (reason.startsWith("permission denied to create temporary")) {
      return new UnusableExpressionException(
          "Its where cannot be checked: %s. Grant the job's role TEMP on the database."
              .formatted(reason));
    }
    return new UnusableExpressionException(
        "Its where is not valid: %s. %s%s."
            .formatted(
                reason,
                REMEDY,
                NO_COLUMN.equals(failure.getSQLState()) ? ", or give a column that name" : ""));
  }

  private static UnusableExpressionException faulty(String fault) {
    return new UnusableExpressionException("Its where %s. %s.".formatted(fault, REMEDY));
  }
}
