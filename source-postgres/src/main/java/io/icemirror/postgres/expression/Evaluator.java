package io.icemirror.postgres.expression;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.Names;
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

/** Evaluates the recipes of the stream, on a connection of its own. Used by one thread. */
public final class Evaluator {
  /** An expression has used up its time. Trying it on the next rows would hold up every table. */
  public static final class TooSlowException extends Exception {
    private static final long serialVersionUID = 1L;

    TooSlowException() {
      super(
          "Its where or its generated columns took more than %d seconds for one batch of rows. Make them faster, or hide the column with exclude-columns."
              .formatted(Trial.TIME_LIMIT.toSeconds()),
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
  private final Names names;
  private final long mostBytes;

  // Parts are kept apart from queries, so that a change to one column needs no lock for the others.
  private final Map<Recipe, BatchQuery> queries = new HashMap<>();
  private final Map<RowFilter, CheckedFilter> filters = new HashMap<>();
  private final Map<Formula, Expression> formulas = new HashMap<>();
  private final Map<Recipe, Integer> rows = new HashMap<>();
  private @Nullable Connection connection;

  /** {@code mostBytes} limits the results for one row. */
  public Evaluator(Sessions sessions, Names names, long mostBytes) {
    this.sessions = sessions;
    this.names = names;
    this.mostBytes = mostBytes;
  }

  public BatchQuery prepare(Recipe recipe)
      throws SQLException, UnusableExpressionException, TooSlowException {
    return attempt(recipe, open -> query(open, recipe));
  }

  /** Returns how many questions the next query should have, so that it stays short. */
  public int advisedRows(Recipe recipe) {
    return rows.getOrDefault(recipe, FIRST_ROWS);
  }

  /** Returns the answers to at least one of the questions, from the first on. */
  public List<Answer> answer(Recipe recipe, List<Question> questions)
      throws SQLException, UnusableExpressionException, TooSlowException {
    long began = System.nanoTime();
    List<Answer> answers =
        attempt(recipe, open -> query(open, recipe).run(open, questions, mostBytes));
    long inTime = questions.size() * USUAL_NANOS / Math.max(1, System.nanoTime() - began);
    long most =
        answers.size() < questions.size()
            ? answers.size()
            : Math.max(advisedRows(recipe), (long) GROWTH * questions.size());
    rows.put(recipe, (int) Math.max(1, Math.min(inTime, most)));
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
      Recipe recipe, TableName leaf, Map<String, String> key, long xid, List<String> columns)
      throws SQLException, UnusableExpressionException, TooSlowException {
    String query =
        "BEGIN READ ONLY; %s SET LOCAL row_security = off; SELECT %s FROM ONLY %s.%s WHERE tableoid = '%s' AND xmin = '%s' %s; ROLLBACK"
            .formatted(
                Trial.LIMITS,
                columns.stream()
                    .map(Names::identifier)
                    .map(
                        name ->
                            "CASE WHEN octet_length(concat(%1$s)) <= %2$s THEN concat(%1$s) END"
                                .formatted(name, mostBytes / columns.size()))
                    .collect(Collectors.joining(", ")),
                Names.identifier(leaf.schema()),
                Names.identifier(leaf.table()),
                recipe.leaf(),
                xid,
                key.keySet().stream()
                    .map(name -> " AND " + Names.identifier(name) + " = ?")
                    .collect(Collectors.joining()));
    return attempt(recipe, open -> readRow(open, query, List.copyOf(key.values())));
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

  private BatchQuery query(Connection open, Recipe recipe)
      throws SQLException, UnusableExpressionException {
    BatchQuery query = queries.get(recipe);
    if (query != null) {
      return query;
    }
    if (queries.size() >= MOST_KEPT) {
      Stream.of(queries, filters, formulas, rows).forEach(Map::clear);
    }
    CheckedFilter filter = filters.get(recipe.filter());
    if (filter == null) {
      filter = recipe.filter().check(open);
      filters.put(recipe.filter(), filter);
    }
    Map<Formula, Expression> compiled = new LinkedHashMap<>();
    for (Formula formula : recipe.formulas()) {
      Expression expression = formulas.get(formula);
      compiled.put(formula, expression == null ? formula.compile(open, names) : expression);
    }
    formulas.putAll(compiled);
    query = new BatchQuery(recipe, filter, compiled);
    queries.put(recipe, query);
    return query;
  }

  /**
   * Tries twice, since an idle connection may have been ended, or a function renamed. It throws an
   * {@link SQLException} only if there is no connection to be had.
   */
  private <T> T attempt(Recipe recipe, Work<T> work)
      throws SQLException, UnusableExpressionException, TooSlowException {
    for (boolean last = false; ; last = true) {
      Connection open = connection();
      try {
        return work.run(open);
      } catch (SQLException e) {
        Sessions.abort(open);
        connection = null;
        if (Failures.isTimeout(e)) {
          rows.remove(recipe);
          throw new TooSlowException();
        } else if (last) {
          throw new UnusableExpressionException(Queries.reason(Failures.withoutValues(e)));
        } else if (!Failures.isPassing(e)) {
          queries.remove(recipe);
          filters.remove(recipe.filter());
          recipe.formulas().forEach(formulas::remove);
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
      open.setNetworkTimeout(Runnable::run, (int) Trial.TIME_LIMIT.plusSeconds(5).toMillis());
      connection = open;
    }
    return open;
  }
}
