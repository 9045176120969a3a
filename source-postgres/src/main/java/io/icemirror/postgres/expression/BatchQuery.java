package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.Generation;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Evaluates one plan for many rows in one round trip. */
public final class BatchQuery {
  /**
   * One row to evaluate.
   *
   * @param values the text of each of the {@link #inputs}
   * @param wanted for each output, {@code t} if it is to be computed
   */
  public record Question(List<@Nullable String> values, String wanted) {}

  /** {@code values} has the text of each output, in UTF-8. A row that does not pass has none. */
  public record Answer(boolean passes, List<byte @Nullable []> values) {}

  /** A small input can give a large result, so the answers end with the one that passes this. */
  private static final int ANSWER_BYTES = 4 << 20;

  private static final String QUERY =
      """
      SELECT * FROM (
        SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS total FROM (
          SELECT *, 0::int8 %s AS size FROM (
            SELECT place, passes %s FROM (
              SELECT *, %s AS passes FROM unnest(?::text[] %s) WITH ORDINALITY given (wanted %s, place) OFFSET 0) given
            OFFSET 0) computed) measured) summed
       WHERE total - size < %d AND size <= ?;
      """;

  private final EvaluationPlan evaluationPlan;
  private final Map<Formula, PrintedExpression> formulas;
  private final List<Formula> defined;
  private final List<String> filterInputs;
  private final List<String> inputs;
  private final String statements;

  BatchQuery(
      EvaluationPlan evaluationPlan,
      CheckedFilter filter,
      Map<Formula, PrintedExpression> formulas) {
    this.evaluationPlan = evaluationPlan;
    this.formulas = formulas;
    this.defined = List.copyOf(formulas.keySet());
    this.filterInputs =
        filter.inputs().stream()
            .flatMap(name -> filtered(name).map(this::inputsOf).orElse(List.of(name)).stream())
            .distinct()
            .toList();
    Set<String> all = new LinkedHashSet<>(filterInputs);
    evaluationPlan.outputs().forEach(output -> all.addAll(inputsOf(output)));
    this.inputs = List.copyOf(all);
    this.statements =
        "BEGIN;"
            + UndoneTransaction.LIMITS
            + Owner.QUIETLY
            + filter.definitions()
            + defined.stream()
                .map(formula -> expression(formula).definition(function(formula)))
                .collect(Collectors.joining())
            + "SET TRANSACTION READ ONLY;"
            + query(filter)
            + "ROLLBACK";
  }

  /** Returns the names of the streamed columns that it reads. */
  public List<String> inputs() {
    return inputs;
  }

  /** Returns those of the inputs that the filter reads, also through a generated column. */
  public List<String> filterInputs() {
    return filterInputs;
  }

  /** Returns those of the inputs that a generated column reads. */
  public List<String> inputsOf(Formula formula) {
    return formula.generation().inputs().stream()
        .filter(name -> !name.equals(Generation.TABLE_OID))
        .toList();
  }

  private String query(CheckedFilter filter) {
    UnaryOperator<String> text =
        name -> filtered(name).map(this::call).orElseGet(() -> given(name));
    StringBuilder sizes = new StringBuilder();
    StringBuilder outputs = new StringBuilder();
    for (int i = 1; i <= evaluationPlan.outputs().size(); i++) {
      sizes.append("+ coalesce(octet_length(output_%d), 0)".formatted(i));
      outputs.append(
          ", CASE WHEN passes AND substr(wanted, %1$d, 1) = 't' THEN %2$s END AS output_%1$d"
              .formatted(i, ExpressionText.forDriver(call(evaluationPlan.outputs().get(i - 1)))));
    }
    return QUERY.formatted(
        sizes,
        outputs,
        ExpressionText.forDriver(filter.call(text, text)),
        ", ?::text[]".repeat(inputs.size()),
        IntStream.range(0, inputs.size())
            .mapToObj(i -> ", input_" + i)
            .collect(Collectors.joining()),
        ANSWER_BYTES);
  }

  private Optional<Formula> filtered(String column) {
    return evaluationPlan.filtered().stream()
        .filter(each -> each.column().equals(column))
        .findFirst();
  }

  private String call(Formula formula) {
    return expression(formula)
        .call(function(formula), formula.generation().inputs().stream().map(this::given).toList());
  }

  private PrintedExpression expression(Formula formula) {
    return Objects.requireNonNull(formulas.get(formula));
  }

  private String function(Formula formula) {
    return "icemirror_column_" + defined.indexOf(formula);
  }

  private String given(String column) {
    return column.equals(Generation.TABLE_OID)
        ? "'" + evaluationPlan.leaf() + "'"
        : "given.input_" + inputs.indexOf(column);
  }

  /**
   * Returns the answers to the first questions; none if the first is larger than the limit. After a
   * failure the connection is fit only to be closed.
   */
  List<Answer> run(Connection connection, List<Question> questions, long mostBytes)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(statements)) {
      statement.setObject(1, questions.stream().map(Question::wanted).toArray(String[]::new));
      for (int input = 0; input < inputs.size(); input++) {
        @Nullable String[] values = new String[questions.size()];
        for (int row = 0; row < values.length; row++) {
          values[row] = questions.get(row).values().get(input);
        }
        statement.setObject(input + 2, values);
      }
      statement.setLong(inputs.size() + 2, mostBytes);
      return read(resultOf(statement));
    }
  }

  /** Runs several statements, and returns the result of the one query among them. */
  static ResultSet resultOf(PreparedStatement statements) throws SQLException {
    boolean found = statements.execute();
    while (!found && statements.getUpdateCount() >= 0) {
      found = statements.getMoreResults();
    }
    return Objects.requireNonNull(statements.getResultSet());
  }

  private List<Answer> read(ResultSet result) throws SQLException {
    List<Answer> answers = new ArrayList<>();
    while (result.next() && result.getLong(1) == answers.size() + 1) {
      List<byte @Nullable []> values = new ArrayList<>(evaluationPlan.outputs().size());
      for (int output = 0; output < evaluationPlan.outputs().size(); output++) {
        values.add(result.getBytes(output + 3));
      }
      answers.add(new Answer(result.getBoolean(2), values));
    }
    return answers;
  }
}
