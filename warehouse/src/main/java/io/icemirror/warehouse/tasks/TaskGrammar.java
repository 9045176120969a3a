package io.icemirror.warehouse.tasks;

import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.Splitter;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The parts of CREATE TASK and ALTER TASK. */
final class TaskGrammar {
  private static final long LARGEST_NUMBER = Duration.ofDays(7).toMillis();
  private static final Set<String> NUMBERS =
      Set.of(StoredTask.TIMEOUT, StoredTask.FAILURE_LIMIT, StoredTask.TRIGGER_INTERVAL);

  /** All but the comment size a warehouse, and mean nothing here. */
  private static final Set<String> LABELS =
      Set.of(
          StoredTask.COMMENT,
          StoredTask.WAREHOUSE,
          "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE",
          "SERVERLESS_TASK_MIN_STATEMENT_SIZE",
          "SERVERLESS_TASK_MAX_STATEMENT_SIZE",
          "TARGET_COMPLETION_INTERVAL");

  private static final Set<String> SCRIPTING =
      Set.of(
          "DECLARE",
          "LET",
          "IF",
          "CASE",
          "FOR",
          "WHILE",
          "LOOP",
          "REPEAT",
          "RETURN",
          "RAISE",
          "EXCEPTION",
          "OPEN",
          "FETCH",
          "ASYNC",
          "AWAIT");

  private TaskGrammar() {}

  /** Reads options up to WHEN, AS or the end. */
  static Map<String, String> options(TokenCursor in) {
    Map<String, String> options = new TreeMap<>();
    while (!in.atEnd() && !in.peek().isAny("WHEN", "AS", ";")) {
      refuseClause(in);
      if (!in.peek(1).is("=") && !isOption(in.peek().upper())) {
        throw in.expected("an option, WHEN or AS");
      }
      Token option = in.name("an option");
      in.expect("=");
      if (option.is(StoredTask.SCHEDULE)) {
        options.put(option.upper(), schedule(in));
      } else if (NUMBERS.contains(option.upper())) {
        Token value = in.peek();
        if (in.integer("a whole number") > LARGEST_NUMBER) {
          throw value.error(option.upper() + " can be at most " + LARGEST_NUMBER);
        }
        options.put(option.upper(), value.text());
      } else if (LABELS.contains(option.upper())) {
        options.put(option.upper(), in.peek().isName() ? in.next().value() : in.string("a value"));
      } else if (!option.is("ALLOW_OVERLAPPING_EXECUTION") || in.bool()) {
        throw option.unsupported("The task option " + option.upper());
      }
      in.accept(",");
    }
    return options;
  }

  /** Reads the names that follow UNSET. */
  static List<String> optionNames(TokenCursor in) {
    List<String> names = new ArrayList<>();
    do {
      Token option = in.name("an option");
      if (!isOption(option.upper())) {
        throw option.unsupported("The task option " + option.upper());
      }
      names.add(option.upper());
    } while (in.accept(","));
    return names;
  }

  /** Returns the statements of a body: itself, or those between BEGIN and END. */
  static List<SqlText> statements(SqlText body) {
    TokenCursor in = new TokenCursor(body, Syntax.DUCKDB);
    List<SqlText> statements = List.of(body);
    if (in.accept("BEGIN")) {
      List<Token> tokens = Lexer.tokens(body, Syntax.DUCKDB);
      Token last = tokens.get(tokens.size() - 2);
      if (!last.is("END")) {
        throw tokens.get(tokens.size() - 1).error("expected END to close the task's block");
      }
      if (in.at("END")) {
        throw in.expected("a statement");
      }
      SqlText inside = in.between(in.peek(), tokens.get(tokens.size() - 3));
      statements = new Splitter(Syntax.DUCKDB).split(inside);
    }
    for (SqlText statement : statements) {
      TokenCursor head = new TokenCursor(statement, Syntax.DUCKDB);
      Token first = head.peek();
      if (first.kind() == Token.Kind.WORD && SCRIPTING.contains(first.upper())) {
        throw first.unsupported("Snowflake Scripting's " + first.upper());
      }
      if (head.at("BEGIN") && !head.peek(1).isEnd() && !head.peek(1).isAny("TRANSACTION", "WORK")) {
        throw first.unsupported("A nested BEGIN ... END block");
      }
      if (head.at("EXECUTE", "TASK") || head.at("EXECUTE", "IMMEDIATE")) {
        throw first.unsupported("EXECUTE " + head.peek(1).upper() + " in a task");
      }
    }
    return statements;
  }

  private static boolean isOption(String name) {
    return name.equals(StoredTask.SCHEDULE) || NUMBERS.contains(name) || LABELS.contains(name);
  }

  private static void refuseClause(TokenCursor in) {
    for (String clause : List.of("AFTER", "WITH TAG", "TAG", "COPY GRANTS", "EXECUTE AS USER")) {
      if (in.at(clause.split(" "))) {
        throw in.peek().unsupported(clause.equals("AFTER") ? "AFTER (a graph of tasks)" : clause);
      }
    }
  }

  private static String schedule(TokenCursor in) {
    Token text = in.expect(Token.Kind.STRING, "a schedule in quotes");
    try {
      Schedule.parse(text.value());
      return text.value();
    } catch (IllegalArgumentException e) {
      String reason = String.valueOf(e.getMessage()).replaceAll("[.!]$", "");
      throw text.error("invalid schedule " + text.text() + ": " + reason);
    }
  }
}
