package io.icemirror.postgres.expression;

import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.expression.BatchQuery.Answer;
import io.icemirror.postgres.expression.BatchQuery.Question;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Evaluates the plans of the stream, on a connection of its own. Used by one thread. */
public final class PostgresEvaluator {
  /** An expression has used up its time. Trying it on the next rows would hold up every table. */
  public static final class TooSlowException extends Exception {
    private static final long serialVersionUID = 1L;

    TooSlowException() {
      super(
          "Its where or its generated columns took more than %d seconds for one batch of rows. Make them faster, or hide the column with exclude-columns."
              .formatted(UndoneTransaction.TIME_LIMIT.toSeconds()),
          null,
          false,
          false);
    }
  }

  private interface Work<T> {
    T run(Connection connection) throws SQLException, UnusableExpressionException;
  }

  private static final int MOST_KEPT = 10_000;
  private static final int FIRST_ROWS = 16;
  private static final int GROWTH = 16;
  private static final long USUAL_NANOS = 1_000_000_000;

  private final Sessions sessions;
  private final InstalledNames names;
  private final Clock clock;
  private final long mostBytes;

  // Parts are kept apart from queries, so that a change to one column needs no lock for the others.
  private final Map<EvaluationPlan, BatchQuery> queries = new HashMap<>();
  private final Map<RowFilter, CheckedFilter> filters = new HashMap<>();
  private final Map<Formula, PrintedExpression> formulas = new HashMap<>();
  private final Map<EvaluationPlan, Integer> rows = new HashMap<>();
  private @Nullable Connection connection;

  /** {@code mostBytes} limits the results for one row. */
  public PostgresEvaluator(Sessions sessions, InstalledNames names, Clock clock, long mostBytes) {
    this.clock = clock;
    this.sessions = sessions;
    this.names = names;
    this.mostBytes = mostBytes;
  }

  public BatchQuery prepare(EvaluationPlan evaluationPlan)
      throws SQLException, UnusableExpressionException, TooSlowException {
    return attempt(evaluationPlan, open -> query(open, evaluationPlan));
  }

  /** Returns how many questions the next query should have, so that it stays short. */
  public int advisedRows(EvaluationPlan evaluationPlan) {
    return rows.getOrDefault(evaluationPlan, FIRST_ROWS);
  }

  /** Returns the answers to at least one of the questions, from the first on. */
  public List<Answer> answer(EvaluationPlan evaluationPlan, List<Question> questions)
      throws SQLException, UnusableExpressionException, TooSlowException {
    long began = clock.nanos();
    List<Answer> answers =
        attempt(
            evaluationPlan, open -> query(open, evaluationPlan).run(open, questions, mostBytes));
    long inTime = questions.size() * USUAL_NANOS / Math.max(1, clock.nanos() - began);
    long most =
        answers.size() < questions.size()
            ? answers.size()
            : Math.max(advisedRows(evaluationPlan), (long) GROWTH * questions.size());
    rows.put(evaluationPlan, (int) Math.max(1, Math.min(inTime, most)));
    if (answers.isEmpty()) {
      throw new UnusableExpressionException("a generated value is too large for the stream");
    }
    return answers;
  }

  /**
   * Returns the text of some columns of a row; empty unless it is still as a transaction left it.
   *
   * @param key the text of each column of the key, by name
   */
  public Optional<List<String>> lookUp(
      EvaluationPlan evaluationPlan,
      TableName leaf,
      Map<String, String> key,
      long xid,
      List<String> columns)
      throws SQLException, UnusableExpressionException, TooSlowException {
    String query =
        "BEGIN READ ONLY; %s SET LOCAL row_security = off; SELECT %s FROM ONLY %s.%s WHERE tableoid = '%s' AND xmin = '%s' %s; ROLLBACK"
            .formatted(
                UndoneTransaction.LIMITS,
                columns.stream()
                    .map(InstalledNames::identifier)
                    .map(
                        name ->
                            "CASE WHEN octet_length(concat(%1$s)) <= %2$s THEN concat(%1$s) END"
                                .formatted(name, mostBytes / columns.size()))
                    .collect(Collectors.joining(", ")),
                InstalledNames.identifier(leaf.schema()),
                InstalledNames.identifier(leaf.table()),
                evaluationPlan.leaf(),
                xid,
                key.keySet().stream()
                    .map(name -> " AND " + InstalledNames.identifier(name) + " = ?")
                    .collect(Collectors.joining()));
    return attempt(evaluationPlan, open -> readRow(open, query, List.copyOf(key.values())));
  }

  private static Optional<List<String>> readRow(Connection open, String query, List<String> key)
      throws SQLException {
    try (PreparedStatement statement = open.prepareStatement(query)) {
      for (int i = 0; i < key.size(); i++) {
        statement.setObject(i + 1, key.get(i), Types.OTHER);
      }
      ResultSet result = BatchQuery.resultOf(statement);
      if (!result.next()) {
        return Optional.empty();
      }
      List<String> values = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        values.add(result.getString(i));
      }
      return values.stream().allMatch(Objects::nonNull) ? Optional.of(values) : Optional.empty();
    }
  }

  private BatchQuery query(Connection open, EvaluationPlan evaluationPlan)
      throws SQLException, UnusableExpressionException {
    BatchQuery query = queries.get(evaluationPlan);
    if (query != null) {
      return query;
    }
    if (queries.size() >= MOST_KEPT) {
      Stream.of(queries, filters, formulas, rows).forEach(Map::clear);
    }
    CheckedFilter filter = filters.get(evaluationPlan.filter());
    if (filter == null) {
      filter = evaluationPlan.filter().check(open);
      filters.put(evaluationPlan.filter(), filter);
    }
    Map<Formula, PrintedExpression> compiled = new LinkedHashMap<>();
    for (Formula formula : evaluationPlan.formulas()) {
      PrintedExpression expression = formulas.get(formula);
      compiled.put(formula, expression == null ? formula.compile(open, names) : expression);
    }
    formulas.putAll(compiled);
    query = new BatchQuery(evaluationPlan, filter, compiled);
    queries.put(evaluationPlan, query);
    return query;
  }

  /**
   * Tries twice, since an idle connection may have been ended, or a function renamed. It throws an
   * {@link SQLException} only if there is no connection to be had.
   */
  private <T> T attempt(EvaluationPlan evaluationPlan, Work<T> work)
      throws SQLException, UnusableExpressionException, TooSlowException {
    for (boolean last = false; ; last = true) {
      Connection open = connection();
      try {
        return work.run(open);
      } catch (SQLException e) {
        Sessions.abort(open);
        connection = null;
        if (EvaluationFailures.isTimeout(e)) {
          rows.remove(evaluationPlan);
          throw new TooSlowException();
        } else if (last) {
          throw new UnusableExpressionException(
              Queries.reason(EvaluationFailures.withoutValues(e)));
        } else if (!EvaluationFailures.isPassing(e)) {
          queries.remove(evaluationPlan);
          filters.remove(evaluationPlan.filter());
          evaluationPlan.formulas().forEach(formulas::remove);
        }
      }
    }
  }

  private Connection connection() throws SQLException {
    Connection open = connection;
    if (open == null) {
      open = sessions.open("expressions");
      // An expression could put a statement of its own in the place of a prepared one.
      open.unwrap(PGConnection.class).setPrepareThreshold(0);
      // Code can catch the cancellation at the time limit, but not the end of its connection.
      open.setNetworkTimeout(
          Runnable::run, (int) UndoneTransaction.TIME_LIMIT.plusSeconds(5).toMillis());
      connection = open;
    }
    return open;
  }
}
