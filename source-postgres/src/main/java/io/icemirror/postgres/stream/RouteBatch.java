package io.icemirror.postgres.stream;

import io.icemirror.postgres.expression.BatchQuery.Answer;
import io.icemirror.postgres.expression.EvaluationPlan;
import io.icemirror.postgres.expression.PostgresEvaluator;
import io.icemirror.postgres.expression.PostgresEvaluator.TooSlowException;
import io.icemirror.postgres.expression.UnusableExpressionException;
import io.icemirror.postgres.stream.PendingRow.Evaluation;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The queued changes of one route. They are evaluated in order, as many at a time as is safe. */
final class RouteBatch {
  private static final int QUESTION_CHARS = 4 << 20;

  private final PostgresEvaluator evaluator;
  private final Route route;
  private final EvaluationPlan evaluationPlan;
  private final Queue<PendingRow> unasked = new ArrayDeque<>();
  private final Queue<PendingRow> asked = new ArrayDeque<>();
  private final List<Evaluation> open = new ArrayList<>();
  private @Nullable EvaluationRequests requests;

  RouteBatch(PostgresEvaluator evaluator, Route route) {
    this.evaluator = evaluator;
    this.route = route;
    this.evaluationPlan = Objects.requireNonNull(route.evaluationPlan());
  }

  void add(PendingRow row) {
    unasked.add(row);
  }

  /** Settles more changes, from the first on. After a failure of the query, all have failed. */
  void evaluateSome() throws SQLException {
    try {
      ask(evaluator.advisedRows(evaluationPlan));
      if (!open.isEmpty()) {
        List<Answer> answers =
            evaluator.answer(
                evaluationPlan,
                open.stream()
                    .limit(evaluator.advisedRows(evaluationPlan))
                    .map(evaluation -> evaluation.question)
                    .toList());
        for (int i = 0; i < answers.size(); i++) {
          open.get(i).answer = answers.get(i);
        }
        open.subList(0, answers.size()).clear();
      }
      asked.removeIf(PendingRow::isSettled);
    } catch (UnusableExpressionException | TooSlowException e) {
      asked.addAll(unasked);
      for (PendingRow row : asked) {
        row.failure = e.getMessage();
        row.refuses = e instanceof TooSlowException;
      }
    }
  }

  private void ask(int most) throws SQLException, UnusableExpressionException, TooSlowException {
    if (requests == null) {
      requests =
          new EvaluationRequests(
              evaluator, route, evaluationPlan, evaluator.prepare(evaluationPlan));
    }
    long chars = open.stream().mapToLong(RouteBatch::chars).sum();
    while (!unasked.isEmpty() && open.size() < most && chars < QUESTION_CHARS) {
      PendingRow row = unasked.remove();
      asked.add(row);
      try {
        requests.ask(row);
      } catch (RowRewriter.UnreadableException e) {
        row.failure = e.getMessage();
      }
      if (row.before != null) {
        open.add(row.before);
        chars += chars(row.before);
      }
      if (row.after != null && row.after != row.before) {
        open.add(row.after);
        chars += chars(row.after);
      }
    }
  }

  private static long chars(Evaluation evaluation) {
    long chars = 0;
    for (String value : evaluation.question.values()) {
      chars += value == null ? 0 : value.length();
    }
    return chars;
  }
}
