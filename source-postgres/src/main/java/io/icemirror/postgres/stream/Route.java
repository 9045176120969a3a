package io.icemirror.postgres.stream;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.expression.EvaluationPlan;
import io.icemirror.postgres.expression.Formula;
import io.icemirror.postgres.expression.RowFilter;
import io.icemirror.postgres.rows.RelationLayout;
import io.icemirror.postgres.rows.RowGauge;
import io.icemirror.postgres.schema.Tracked;
import io.icemirror.postgres.values.Gauge;
import io.icemirror.postgres.values.Reading;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of a relation go, as long as neither it nor its table's description changes.
 *
 * @param relation with the generated columns that its rows are given, after the others
 * @param evaluationPlan what Postgres must evaluate for each row; null if nothing
 * @param identifiesRows whether its updates and deletes say enough to find the row in the target
 */
record Route(
    Messages.Relation relation,
    Tracked table,
    RelationLayout layout,
    byte[] layoutJson,
    RowGauge gauge,
    @Nullable EvaluationPlan evaluationPlan,
    boolean identifiesRows) {
  /**
   * Returns the route; empty unless the relation has exactly the described columns, but for
   * generated ones.
   */
  static Optional<Route> of(
      Messages.Relation streamed, Tracked table, TargetLimits limits, RowFilter filter) {
    // A partition may hold the same columns in another order.
    Map<String, Attribute> described =
        table.table().liveColumns().stream()
            .collect(Collectors.toMap(Attribute::name, Function.identity()));
    Set<String> lacking = new HashSet<>(described.keySet());
    streamed.fields().forEach(field -> lacking.remove(field.name()));
    List<Formula> formulas =
        table.table().leaf(streamed.oid()).stream()
            .flatMap(leaf -> Formula.of(table.table(), leaf).stream())
            .filter(formula -> lacking.contains(formula.column()))
            .toList();
    formulas.forEach(formula -> lacking.remove(formula.column()));
    if (!lacking.isEmpty()) {
      return Optional.empty();
    }
    EvaluationPlan evaluationPlan =
        EvaluationPlan.of(
            streamed.oid(),
            formulas,
            name ->
                table.origin().fieldOf(Objects.requireNonNull(described.get(name)).number()) != 0,
            filter);
    Messages.Relation relation =
        evaluationPlan == null ? streamed : completed(streamed, evaluationPlan, described);
    List<Integer> fields = new ArrayList<>();

    TableShape shape = table.shape();
    Set<Integer> keyLeft = new HashSet<>(shape.key());
    shape.partitionColumn().ifPresent(partition -> keyLeft.remove(partition.id()));
    for (Messages.Field sent : relation.fields()) {
      Attribute column = described.get(sent.name());
      if (column == null
          || column.declaredType() != sent.type()
          || column.declaredTypmod() != sent.typmod()) {
        return Optional.empty();
      }
      int field = table.origin().fieldOf(column.number());
      fields.add(field);

      if (sent.identity()) {
        keyLeft.remove(field);
      }
    }
    Map<Integer, Reading> readings = table.origin().readings();
    RowGauge gauge =
        new RowGauge(fields, Gauge.ofFields(shape, readings, table.origin().extents(), limits));
    shape
        .columns()
        .forEach(
            column ->
                readings.computeIfPresent(
                    column.id(),
                    (field, reading) -> reading.isPlain(column.type()) ? null : reading));
    RelationLayout layout =
        new RelationLayout(
            relation.oid(),
            table.id(),
            table.table().partOf(relation.oid()),
            shape.withComments(Comments.NONE),
            fields,
            readings);
    boolean byKey = !shape.wholeRows() && !shape.key().isEmpty() && keyLeft.isEmpty();
    return Optional.of(
        new Route(
            relation,
            table,
            layout,
            Json.bytes(layout),
            gauge,
            evaluationPlan,
            byKey || (relation.fullIdentity() && (shape.wholeRows() || !shape.key().isEmpty()))));
  }

  private static Messages.Relation completed(
      Messages.Relation streamed, EvaluationPlan evaluationPlan, Map<String, Attribute> described) {
    List<Messages.Field> fields = new ArrayList<>(streamed.fields());
    for (Formula output : evaluationPlan.outputs()) {
      Attribute column = Objects.requireNonNull(described.get(output.column()));
      fields.add(
          new Messages.Field(
              streamed.fullIdentity(),
              column.name(),
              column.declaredType(),
              column.declaredTypmod()));
    }
    return new Messages.Relation(streamed.oid(), streamed.name(), streamed.fullIdentity(), fields);
  }

  /**
   * Returns the column that takes the value at a place in a tuple; null if that is not mirrored.
   */
  @Nullable Column columnAt(int place) {
    int field = layout.fields().get(place);
    return field == 0 ? null : layout.shape().field(field);
  }

  boolean hidesRows() {
    return evaluationPlan != null && evaluationPlan.filter().hidesRows();
  }
}
