package io.icemirror.warehouse.delta;

import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.warehouse.delta.QueryNode.Input;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** Writes the weighted queries of a view's parts as CTEs, each once and only if it is needed. */
final class Derivation {
  /** A relation at the earlier moment, its change, and their sum. */
  enum Version {
    BEFORE,
    CHANGE,
    AFTER
  }

  private final DuckDbConnection db;
  private final List<TableChanges> tables;
  private final boolean insertsOnly;
  private final Map<String, String> ctes = new LinkedHashMap<>();
  private final Map<Integer, Optional<String>> changes = new HashMap<>();

  Derivation(DuckDbConnection db, List<TableChanges> tables, boolean insertsOnly) {
    this.db = db;
    this.tables = tables;
    this.insertsOnly = insertsOnly;
  }

  /** Returns a query that may use the results of {@link #of} as one that stands alone. */
  String complete(String query) {
    StringJoiner with = new StringJoiner(", ", "WITH ", " ").setEmptyValue("");
    ctes.forEach((body, name) -> with.add(name + " AS NOT MATERIALIZED (" + body + ")"));
    return with + query;
  }

  /** Returns the name of a CTE that holds this version of the node. */
  String of(QueryNode node, Version wanted) {
    if (wanted != Version.AFTER && !changed(node)) {
      String after = of(node, Version.AFTER);
      return wanted == Version.BEFORE ? after : define(WeightedQueries.none("FROM " + after));
    }
    if (node instanceof QueryNode.Table table) {
      return define(table(table.index(), wanted));
    } else if (node instanceof QueryNode.Renamed renamed) {
      String names =
          renamed.names().stream().map(DuckDbConnection::quote).collect(Collectors.joining(", "));
      return define("FROM " + of(renamed.input(), wanted) + " r(" + names + ")");
    } else if (node instanceof QueryNode.Union union) {
      return define(union(union, wanted));
    } else if (node instanceof QueryNode.Select select) {
      return define(wanted == Version.CHANGE ? product(select) : term(select, i -> wanted));
    }
    throw new IllegalStateException("Unhandled node " + node);
  }

  boolean changed(QueryNode node) {
    if (node instanceof QueryNode.Table table) {
      return change(table.index()).isPresent();
    } else if (node instanceof QueryNode.Renamed renamed) {
      return changed(renamed.input());
    } else if (node instanceof QueryNode.Union union) {
      return union.inputs().stream().anyMatch(this::changed);
    } else if (node instanceof QueryNode.Select select) {
      return select.inputs().stream().map(Input::node).anyMatch(this::changed);
    }
    throw new IllegalStateException("Unhandled node " + node);
  }

  private Optional<String> change(int index) {
    TableChanges table = tables.get(index);
    return changes.computeIfAbsent(index, i -> insertsOnly ? table.inserts() : table.difference());
  }

  private String table(int index, Version wanted) {
    TableChanges table = tables.get(index);
    if (wanted == Version.CHANGE) {
      return change(index).orElseThrow();
    }
    String contents = table.contents();
    if (wanted == Version.AFTER && !insertsOnly) {
      return contents;
    }
    String before =
        table.difference().map(d -> WeightedQueries.minus(contents, d)).orElse(contents);
    return wanted == Version.BEFORE
        ? before
        : change(index).map(inserts -> WeightedQueries.plus(before, inserts)).orElse(before);
  }

  private String union(QueryNode.Union union, Version wanted) {
    StringJoiner branches =
        new StringJoiner(union.byName() ? " UNION ALL BY NAME " : " UNION ALL ");
    for (int i = 0; i < union.inputs().size(); i++) {
      branches.add(
          "SELECT * REPLACE ('%s:' || %s AS %2$s) FROM %s"
              .formatted(i, WeightedQueries.ID, of(union.inputs().get(i), wanted)));
    }
    return "SELECT * EXCLUDE (%1$s, %2$s), %1$s, %2$s FROM (%3$s)"
        .formatted(WeightedQueries.ID, WeightedQueries.WEIGHT, branches);
  }

  /**
   * The product rule: each input's change meets the old inputs to its left, the new to its right.
   */
  private String product(QueryNode.Select select) {
    List<String> terms = new ArrayList<>();
    for (int i = 0; i < select.inputs().size(); i++) {
      int changing = i;
      if (changed(select.inputs().get(i).node())) {
        terms.add(
            term(
                select,
                j ->
                    j < changing ? Version.BEFORE : j > changing ? Version.AFTER : Version.CHANGE));
      }
    }
    return WeightedQueries.sum(terms);
  }

  private String term(QueryNode.Select select, IntFunction<Version> versionOfInput) {
    for (int i = 0; i < select.inputs().size(); i++) {
      Input input = select.inputs().get(i);
      String numbered =
          "SELECT * EXCLUDE (%1$s, %2$s), %1$s AS %3$s, %2$s AS %4$s FROM %5$s"
              .formatted(
                  WeightedQueries.ID,
                  WeightedQueries.WEIGHT,
                  input.id(),
                  input.weight(),
                  of(input.node(), versionOfInput.apply(i)));
      input.reference().put("table_name", define(numbered));
    }
    return QueryAst.print(db, select.query());
  }

  private String define(String body) {
    return ctes.computeIfAbsent(body, unused -> "icemirror$part" + ctes.size());
  }
}
