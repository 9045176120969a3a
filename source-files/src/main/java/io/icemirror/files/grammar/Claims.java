package io.icemirror.files.grammar;

import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.util.Locale;

/** Tells the statements of pipes from the target's own. Every statement of a user passes here. */
public final class Claims {
  public static final String PIPE_STATUS = "SYSTEM$PIPE_STATUS";

  private Claims() {}

  /** Returns whether a statement of the target's may call {@link #PIPE_STATUS}. */
  public static boolean mayAskStatus(SqlText statement) {
    return statement.text().toUpperCase(Locale.ROOT).contains(PIPE_STATUS);
  }

  /** Returns whether the statement's first words make it one of pipes, and rewinds the cursor. */
  public static boolean byHead(TokenCursor cursor) {
    int start = cursor.mark();
    try {
      Token verb = cursor.next();
      if (verb.isAny("LIST", "LS")) {
        return true;
      }
      if (verb.is("SHOW")) {
        return cursor.peek().isAny("STAGES", "PIPES") || cursor.at("FILE", "FORMATS");
      }
      if (!verb.isAny("CREATE", "ALTER", "DROP", "DESCRIBE", "DESC")) {
        return false;
      }
      cursor.accept("OR", "REPLACE");
      if (cursor.peek().isAny("TEMP", "TEMPORARY")) {
        cursor.next();
      }
      // DESCRIBE stage, with no name after it, is about a table called stage.
      return (cursor.peek().isAny("STAGE", "PIPE") && cursor.peek(1).isName())
          || cursor.at("FILE", "FORMAT");
    } finally {
      cursor.reset(start);
    }
  }

  /** Returns whether pipes carry out this statement on a target of this syntax. */
  public static boolean claims(SqlText statement, Syntax syntax) {
    TokenCursor cursor = new TokenCursor(statement, syntax);
    if (byHead(cursor)) {
      return true;
    }
    Token verb = cursor.next();
    if (!verb.isAny("CREATE", "ALTER", "DROP", "SHOW", "DESCRIBE", "DESC")) {
      return false;
    }
    cursor.accept("OR", "REPLACE");
    boolean iceberg = cursor.accept("ICEBERG");
    if (!cursor.peek().isAny("TABLE", "TABLES")) {
      return false;
    }
    // Snowflake has Iceberg tables of its own, so there ours must name their catalog.
    boolean ours = iceberg && syntax == Syntax.DUCKDB;
    while (!ours && !cursor.atEnd()) {
      Token token = cursor.next();
      ours =
          (verb.is("ALTER") && token.isAny("SET", "UNSET") && cursor.at("ENABLE_SCHEMA_EVOLUTION"))
              || (iceberg
                  && token.is("CATALOG")
                  && cursor.at("=")
                  && cursor.peek(1).upper().equals("ICEMIRROR"));
    }
    return ours;
  }
}
