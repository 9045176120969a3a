package io.icemirror.warehouse.delta;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.duckdb.engine.DuckDbConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a view may consist of, if its changes are to be read. */
final class QueryRules {
  private static final int DEEPEST_MACRO = 16;
  private static final Set<String> CLOCKS =
      Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

  private QueryRules() {}

  /** Checks one SELECT or set operation, without its FROM clause's subqueries. */
  static void checkClauses(JsonNode query) {
    refuseIf(query.path("type").asText().equals("RECURSIVE_CTE_NODE"), "a recursive CTE");
    refuseIf(
        !query.path("group_expressions").isEmpty()
            || !query.path("group_sets").isEmpty()
            || query.path("aggregate_handling").asText().equals("FORCE_AGGREGATES"),
        "GROUP BY");
    refuseIf(query.hasNonNull("having"), "HAVING");
    refuseIf(query.hasNonNull("qualify"), "QUALIFY");
    refuseIf(query.hasNonNull("sample"), "SAMPLE");
    List<String> modifiers = new ArrayList<>();
    query.path("modifiers").forEach(modifier -> modifiers.add(modifier.path("type").asText()));
    refuseIf(modifiers.contains("DISTINCT_MODIFIER"), "DISTINCT");
    refuseIf(modifiers.stream().anyMatch(type -> type.startsWith("LIMIT")), "LIMIT");
    refuseIf(!modifiers.isEmpty(), "ORDER BY");
    if (query.has("setop_type")) {
      String operation = query.get("setop_type").asText();
      refuseIf(!operation.startsWith("UNION"), operation);
      refuseIf(!query.path("setop_all").asBoolean(), "UNION without ALL");
    }
  }

  /** Checks one item of a FROM clause. */
  static void checkSource(JsonNode source) {
    refuseIf(source.hasNonNull("sample"), "TABLESAMPLE");
    refuseIf(source.hasNonNull("at_clause"), "AT");
    String type = source.path("type").asText();
    switch (type) {
      case "BASE_TABLE", "SUBQUERY", "EMPTY" -> {}
      case "JOIN" -> {
        String kind = source.path("join_type").asText();
        String form = source.path("ref_type").asText();
        refuseIf(!Set.of("REGULAR", "NATURAL", "CROSS").contains(form), form + " JOIN");
        refuseIf(kind.equals("FULL") || kind.equals("OUTER"), "FULL OUTER JOIN");
        refuseIf(kind.equals("LEFT") || kind.equals("RIGHT"), kind + " OUTER JOIN");
        refuseIf(!kind.equals("INNER"), kind + " JOIN");
      }
      case "TABLE_FUNCTION" ->
          throw new UnsupportedConstruct(
              "the table function " + source.path("function").path("function_name").asText());
      case "EXPRESSION_LIST" -> throw new UnsupportedConstruct("VALUES");
      default -> throw new UnsupportedConstruct(type.replace("_REF", ""));
    }
  }

  static void checkExpression(JsonNode expression) {
    switch (expression.path("class").asText()) {
      case "SUBQUERY" -> throw new UnsupportedConstruct("a subquery outside FROM");
      case "WINDOW" ->
          throw new UnsupportedConstruct(
              "the window function " + expression.path("function_name").asText());
      case "POSITIONAL_REFERENCE" -> throw new UnsupportedConstruct("a positional reference (#n)");
      case "STAR" -> refuseIf(expression.hasNonNull("expr"), "COLUMNS with a pattern");
      case "COLUMN_REF" -> {
        String name = String.join(".", QueryAst.texts(expression.get("column_names")));
        refuseIf(CLOCKS.contains(name.toLowerCase(Locale.ROOT)), unstable(name));
      }
      default -> {}
    }
  }

  /** Checks that each function gives one value for one row, and the same every time. */
  static void checkFunctions(DuckDbConnection db, Set<String> names) {
    if (names.isEmpty()) {
      return;
    }
    Map<String, List<Overload>> catalog =
        db
            .rows(
                "SELECT DISTINCT lower(function_name), function_type, stability, macro_definition,"
                    + " internal FROM duckdb_functions()"
                    + " WHERE function_type IN ('scalar', 'aggregate', 'macro')",
                row ->
                    new Overload(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5)))
            .stream()
            .collect(Collectors.groupingBy(Overload::name));
    names.forEach(name -> checkFunction(db, catalog, name, name, 0));
  }

  private record Overload(
      String name,
      String type,
      @Nullable String stability,
      @Nullable String body,
      boolean builtIn) {}

  private static void checkFunction(
      DuckDbConnection db,
      Map<String, List<Overload>> catalog,
      String written,
      String name,
      int depth) {
    refuseIf(name.equals("unnest") || name.equals("unlist"), "UNNEST");
    refuseIf(name.equals("getvariable"), unstable(written));
    refuseIf(depth > DEEPEST_MACRO, "the recursive macro " + written);
    for (Overload overload : catalog.getOrDefault(name, List.of())) {
      String shown = written.equals("count_star") ? "count" : written;
      refuseIf(overload.type().equals("aggregate"), "the aggregate function " + shown);
      refuseIf(
          overload.stability() != null
              && !overload.stability().equals("CONSISTENT")
              && !name.equals("error"),
          unstable(written));
      if (overload.body() != null) {
        QueryAst.eachExpression(
            QueryAst.parse(db, "SELECT " + overload.body()),
            expression -> {
              if (!overload.builtIn()) {
                checkExpression(expression);
              }
              String called = expression.path("function_name").asText().toLowerCase(Locale.ROOT);
              if (!called.isEmpty() && !called.equals(name)) {
                checkFunction(db, catalog, written, called, depth + 1);
              }
            });
      }
    }
  }

  private static String unstable(String function) {
    return "the non-deterministic function " + function;
  }

  private static void refuseIf(boolean found, String construct) {
    if (found) {
      throw new UnsupportedConstruct(construct);
    }
  }
}
