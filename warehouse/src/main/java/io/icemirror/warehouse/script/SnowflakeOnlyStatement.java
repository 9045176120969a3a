package io.icemirror.warehouse.script;

import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;

/** Refuses by name the statements of Snowflake that DuckDB would call a syntax error. */
public final class SnowflakeOnlyStatement implements StatementHandler {
  @Override
  public Syntax syntax() {
    return Syntax.DUCKDB;
  }

  @Override
  public boolean takes(TokenCursor head) {
    Token verb = head.peek();
    if (!verb.isAny("CREATE", "DROP", "ALTER", "DESC", "DESCRIBE", "EXECUTE")) {
      return verb.is("UNDROP");
    }
    // With no name after it, the word names a table or a prepared statement.
    return readKind(head).isAny("DYNAMIC", "ALERT", "PROCEDURE")
        && (verb.isAny("CREATE", "DROP", "ALTER") || head.peek().isName());
  }

  @Override
  public Action parse(TokenCursor in) {
    Token verb = in.peek();
    Token kind = readKind(in);
    throw verb.unsupported(
        verb.upper() + " " + (kind.is("DYNAMIC") ? "DYNAMIC TABLE" : kind.upper()));
  }

  private static Token readKind(TokenCursor in) {
    if (in.next().is("CREATE") && in.accept("OR")) {
      in.next();
    }
    return in.next();
  }
}
