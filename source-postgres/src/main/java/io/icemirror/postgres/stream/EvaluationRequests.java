package io.icemirror.postgres.stream;

import io.icemirror.core.model.Column;
import io.icemirror.postgres.expression.BatchQuery;
import io.icemirror.postgres.expression.BatchQuery.Question;
import io.icemirror.postgres.expression.EvaluationPlan;
import io.icemirror.postgres.expression.PostgresEvaluator;
import io.icemirror.postgres.expression.PostgresEvaluator.TooSlowException;
import io.icemirror.postgres.expression.UnusableExpressionException;
import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.rows.RowLimit;
import io.icemirror.postgres.stream.PendingRow.Evaluation;
import io.icemirror.postgres.stream.RowMessage.Tuple;
import io.icemirror.postgres.stream.RowRewriter.UnreadableException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out what Postgres must be asked about one route's changes. */
final class EvaluationRequests {
  private final PostgresEvaluator evaluator;
  private final Route route;
  private final EvaluationPlan evaluationPlan;
  private final List<String> inputs;

  /** For each input, its place in a tuple. */
  private final int[] places;

  // Each set holds indexes of inputs.
  private final BitSet identity = new BitSet();
  private final BitSet filterInputs;
  private final List<BitSet> outputInputs;

  private final String all;
  private final String none;

  EvaluationRequests(
      PostgresEvaluator evaluator, Route route, EvaluationPlan evaluationPlan, BatchQuery query) {
    this.evaluator = evaluator;
    this.route = route;
    this.evaluationPlan = evaluationPlan;
    this.inputs = query.inputs();
    List<Messages.Field> fields = route.relation().fields();
    places =
        inputs.stream()
            .mapToInt(fields.stream().map(Messages.Field::name).toList()::indexOf)
            .toArray();
    for (int input = 0; input < places.length; input++) {
      identity.set(input, route.relation().fullIdentity() || fields.get(places[input]).identity());
    }
    filterInputs = indexes(query.filterInputs());
    outputInputs =
        evaluationPlan.outputs().stream().map(query::inputsOf).map(this::indexes).toList();
    all = "t".repeat(outputInputs.size());
    none = "f".repeat(outputInputs.size());
  }

  private BitSet indexes(List<String> names) {
    BitSet indexes = new BitSet();
    names.forEach(name -> indexes.set(inputs.indexOf(name)));
    return indexes;
  }

  /** Gives a change its questions. */
  void ask(PendingRow row)
      throws SQLException, UnreadableException, UnusableExpressionException, TooSlowException {
    if (row.message.kind() != 'I' && !filterInputs.stream().allMatch(identity::get)) {
      throw new UnreadableException("an update or delete did not say whether its row was mirrored");
    }
    Tuple old = row.message.before();
    Question before = null;
    if (old != null) {
      before =
          new Question(
              values(old, null, new BitSet()), route.relation().fullIdentity() ? all : none);
    }
    Tuple now = row.message.after();
    Question after = now == null ? null : aboutNewRow(row, now, old);
    row.before = before == null ? null : new Evaluation(before);
    row.after = after == null ? null : after.equals(before) ? row.before : new Evaluation(after);
  }

  private Question aboutNewRow(PendingRow row, Tuple now, @Nullable Tuple old)
      throws SQLException, UnreadableException, UnusableExpressionException, TooSlowException {
    BitSet unknown = new BitSet();
    List<@Nullable String> values = values(now, old, unknown);
    if (unknown.isEmpty()) {
      return new Question(values, all);
    }
    BitSet needed = (BitSet) filterInputs.clone();
    StringBuilder wanted = new StringBuilder();
    for (BitSet read : outputInputs) {
      boolean unchanged = !read.isEmpty() && read.stream().allMatch(unknown::get);
      wanted.append(unchanged ? PendingRow.UNCHANGED : 't');
      if (!unchanged) {
        needed.or(read);
      }
    }
    needed.and(unknown);
    if (!needed.isEmpty()) {
      lookUp(row, now, old, needed.stream().toArray(), values);
    }
    return new Question(values, wanted.toString());
  }

  /** Under a key-only identity, an unchanged large value can be had only from the table. */
  private void lookUp(
      PendingRow row, Tuple now, @Nullable Tuple old, int[] needed, List<@Nullable String> values)
      throws SQLException, UnreadableException, UnusableExpressionException, TooSlowException {
    Map<String, String> key = new LinkedHashMap<>();
    for (int place = 0; place < now.size(); place++) {
      Messages.Field field = route.relation().fields().get(place);
      String value = field.identity() ? text(now.kind(place) == 'u' ? old : now, place) : null;
      if (value != null) {
        key.put(field.name(), value);
      }
    }
    List<String> names = Arrays.stream(needed).mapToObj(inputs::get).toList();
    List<String> found =
        key.isEmpty()
            ? List.of()
            : evaluator
                .lookUp(evaluationPlan, route.relation().name(), key, row.xid, names)
                .orElse(List.of());
    if (found.isEmpty()) {
      throw new UnreadableException(
          "an update left out the large value of %s, which a generated column needs, and the row has changed since"
              .formatted(names.get(0)));
    }
    for (int i = 0; i < needed.length; i++) {
      values.set(needed[i], found.get(i));
    }
  }

  /** Returns the inputs' text. Those that neither row has are null, and are noted as unknown. */
  private List<@Nullable String> values(Tuple tuple, @Nullable Tuple old, BitSet unknown)
      throws UnreadableException {
    List<@Nullable String> values = new ArrayList<>(places.length);
    for (int place : places) {
      boolean unchanged = tuple.kind(place) == 'u';
      String value = text(unchanged ? old : tuple, place);
      unknown.set(values.size(), unchanged && value == null);
      values.add(value);
    }
    return values;
  }

  private @Nullable String text(@Nullable Tuple tuple, int place) throws UnreadableException {
    if (tuple == null) {
      return null;
    }
    return switch (tuple.kind(place)) {
      case 't' -> tuple.text(place);
      case ChangeWriter.OUTSIDE -> largeText(tuple.outside(place), route.columnAt(place));
      default -> null;
    };
  }

  private static String largeText(byte[] value, @Nullable Column column)
      throws UnreadableException {
    boolean decoded = column != null && ChangeWriter.isDecodedOutside(column);
    if (value.length > RowLimit.GROWING_VALUE_BYTES / (decoded ? 2 : 1)) {
      throw new UnreadableException(RowRewriter.INPUT_TOO_LARGE);
    }
    return decoded
        ? "\\x" + HexFormat.of().formatHex(value)
        : new String(value, StandardCharsets.UTF_8);
  }
}
