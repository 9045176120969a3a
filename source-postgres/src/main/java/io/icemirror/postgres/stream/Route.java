package io.icemirror.postgres.stream;

import io.icemirror.core.model.Comments;
import io.icemirror.core.model.Json;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.rows.RelationLayout;
import io.icemirror.postgres.rows.RowGauge;
import io.icemirror.postgres.schema.Tracked;
import io.icemirror.postgres.values.Gauge;
import io.icemirror.postgres.values.Reading;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Where the rows of a relation go, as long as neither it nor its table's description changes.
 *
 * @param identifiesRows whether its updates and deletes say enough to find the row in the target
 */
record Route(
    Messages.Relation relation,
    Tracked table,
    RelationLayout layout,
    byte[] layoutJson,
    RowGauge gauge,
    boolean identifiesRows) {
  /** Returns the route; empty unless the relation has exactly the described columns. */
  static Optional<Route> of(Messages.Relation relation, Tracked table, TargetLimits limits) {
    // A partition may hold the same columns in another order.
    Map<String, Attribute> described =
        table.table().liveColumns().stream()
            .filter(Attribute::streamed)
            .collect(Collectors.toMap(Attribute::name, Function.identity()));
    List<Integer> fields = new ArrayList<>();

    TableShape shape = table.shape();
    Set<Integer> keyLeft = new HashSet<>(shape.key());
    shape.partitionColumn().ifPresent(partition -> keyLeft.remove(partition.id()));
    for (Messages.Field sent : relation.fields()) {
      Attribute column = described.remove(sent.name());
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
    if (!described.isEmpty()) {
      return Optional.empty();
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
            byKey || (relation.fullIdentity() && (shape.wholeRows() || !shape.key().isEmpty()))));
  }
}
