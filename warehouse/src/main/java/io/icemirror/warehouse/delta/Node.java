package io.icemirror.warehouse.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** A table, or a part of a view's query. */
sealed interface Node {
  /** The table at this index of {@link ChangeQuery#tables}. */
  record Table(int index) implements Node {}

  /** The input with new names for its first columns. */
  record Renamed(Node input, List<String> names) implements Node {}

  record Union(List<Node> inputs, boolean byName) implements Node {}

  /** A projection and a filter of the inputs' inner join. */
  record Select(ObjectNode query, List<Input> inputs) implements Node {}

  /**
   * An item of a FROM clause.
   *
   * @param reference its place in the query, which is pointed at one version of it after another
   * @param number makes the names of its id and weight unique in the query
   */
  record Input(Node node, ObjectNode reference, int number) {
    String id() {
      return Weighted.ID + number;
    }

    String weight() {
      return Weighted.WEIGHT + number;
    }

    String alias() {
      return reference.get("alias").asText();
    }
  }
}
