package io.icemirror.warehouse.script;

import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;

/** Recognizes, from tokens alone, Snowflake's phrases within a statement of DuckDB's. */
final class SnowflakePhrases {
  private SnowflakePhrases() {}

  /** Tells whether a statement may have such a phrase. If it has none, translating is harmless. */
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

  private static boolean startsPhrase(Token word) {
    return isSystemFunction(word)
        || word.isAny("CHANGES", "AT", "BEFORE", "DATEADD", "CURRENT_TIMESTAMP", "TASK_HISTORY");
  }
}
