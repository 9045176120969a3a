package io.icemirror.warehouse.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** A table, or a part of a view's query. */
sealed interface QueryNode {
  /** The table at this index of {@link ChangeQuery#tables}. */
  record Table(int index) implements QueryNode {}

  /** The input with new names for its first columns. */
  record Renamed(QueryNode input, List<String> names) implements QueryNode {}

  record Union(List<QueryNode> inputs, boolean byName) implements QueryNode {}

  /** A projection and a filter of the inputs' inner join. */
  record Select(ObjectNode query, List<Input> inputs) implements QueryNode {}

  /**
   * An item of a FROM clause.
   *
   * @param reference its place in the query, which is pointed at one version of it after another
   * @param number makes the names of its id and weight unique in the query
   */
  record Input(QueryNode node, ObjectNode reference, int number) {
    String id() {
      return WeightedQueries.ID + number;
    }

    String weight() {
      return WeightedQueries.WEIGHT + number;
    }

    String alias() {
      return reference.get("alias").asText();
    }
  }
}
