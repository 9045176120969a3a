package io.icemirror.warehouse.script;

import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;

/** Recognizes, from tokens alone, what DuckDB would not understand. */
final class Phrases {
  /** Who deals with a statement. */
  enum Route {
    DUCKDB,
    /** DuckDB, once some phrases are translated. */
    TRANSLATED,
    BEGIN,
    END,
    STREAM,
    TASK,
    /** An ALTER of a table or view, which may concern its streams. */
    ALTER,
    /** SET or UNSET, of a variable or of one of DuckDB's settings. */
    SET
  }

  private Phrases() {}

  static Route route(SqlText statement) {
    TokenCursor in = new TokenCursor(statement, Syntax.DUCKDB);
    Token verb = in.peek();
    if (verb.isAny("BEGIN", "START")) {
      return Route.BEGIN;
    } else if (verb.isAny("COMMIT", "END", "ROLLBACK", "ABORT")) {
      return Route.END;
    } else if (verb.isAny("SET", "UNSET")) {
      return Route.SET;
    } else if (verb.is("SHOW")) {
      Token what = in.peek(in.peek(1).is("TERSE") ? 2 : 1);
      boolean alone = !in.peek(2).is(".");
      if (alone && what.isAny("STREAMS", "TASKS")) {
        return what.is("STREAMS") ? Route.STREAM : Route.TASK;
      }
    } else if (verb.isAny("CREATE", "DROP", "ALTER", "DESC", "DESCRIBE", "EXECUTE", "UNDROP")) {
      int at = verb.is("CREATE") && in.peek(1).is("OR") ? 3 : 1;
      Token kind = in.peek(at);
      // DESCRIBE task and EXECUTE task(1) name a table and a prepared statement.
      boolean named = in.peek(at + 1).isName() || verb.isAny("CREATE", "DROP", "ALTER");
      if (verb.is("UNDROP") || (named && kind.isAny("DYNAMIC", "ALERT", "PROCEDURE"))) {
        String object = kind.is("DYNAMIC") ? "DYNAMIC TABLE" : kind.upper();
        throw verb.unsupported(verb.upper() + " " + object);
      } else if (named && kind.is("TASK")) {
        return Route.TASK;
      } else if (named && kind.is("STREAM") && !verb.is("EXECUTE")) {
        return Route.STREAM;
      } else if (verb.is("ALTER") && kind.isAny("TABLE", "VIEW") && concernsStreams(in)) {
        return Route.ALTER;
      }
    }
    return needsTranslation(statement) ? Route.TRANSLATED : Route.DUCKDB;
  }

  /** It may say yes in vain; the translator then changes nothing. */
  static boolean needsTranslation(SqlText statement) {
    Lexer lexer = new Lexer(statement, Syntax.DUCKDB);
    Token before = lexer.next();
    Token earlier = before;
    boolean merge = false;
    boolean writes = false;
    for (Token token = lexer.next(); !before.isEnd(); token = lexer.next()) {
      merge |= before.is("MERGE");
      writes =
          merge
              && (token.is("SET")
                  || (token.is("(") && before.is("INSERT"))
                  || (writes && !token.isAny("WHEN", "VALUES")));
      if (token.kind() == Token.Kind.VARIABLE
          || (token.is("(") && startsPhrase(before))
          || (writes && token.is(".") && earlier.isAny("SET", ",", "("))
          || token.is("CHANGE_TRACKING")
          || (before.is("::") && token.isAny("TIMESTAMP_TZ", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ"))) {
        return true;
      }
      earlier = before;
      before = token;
    }
    return false;
  }

  static boolean isSystemFunction(Token token) {
    return token.kind() == Token.Kind.WORD && token.text().regionMatches(true, 0, "SYSTEM$", 0, 7);
  }

  private static boolean concernsStreams(TokenCursor alter) {
    while (!alter.atEnd()) {
      if (alter
          .next()
          .isAny(
              "RENAME",
              "CHANGE_TRACKING",
              "DATA_RETENTION_TIME_IN_DAYS",
              "MAX_DATA_EXTENSION_TIME_IN_DAYS")) {
        return true;
      }
    }
    return false;
  }

  private static boolean startsPhrase(Token word) {
    return isSystemFunction(word)
        || word.isAny("CHANGES", "AT", "BEFORE", "DATEADD", "CURRENT_TIMESTAMP", "TASK_HISTORY");
  }
}
