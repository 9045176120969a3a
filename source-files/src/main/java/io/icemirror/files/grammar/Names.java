package io.icemirror.files.grammar;

import io.icemirror.files.model.ObjectName;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.SyntaxException;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.util.List;

/** Reads the names of objects. */
public final class Names {
  private final String defaultSchema;

  /** A stage, and the path that follows its name. */
  record Location(ObjectName stage, String prefix) {}

  public Names(String defaultSchema) {
    this.defaultSchema = defaultSchema;
  }

  /** Reads a name that was given as a string. */
  public ObjectName parse(String text, String what) {
    TokenCursor cursor = new TokenCursor(SqlText.of(text), Syntax.SNOWFLAKE);
    ObjectName name = read(cursor, what);
    cursor.expectEnd();
    return name;
  }

  /** Reads {@code [[database.]schema.]name}. A mirror is one database, whatever it is called. */
  ObjectName read(TokenCursor cursor, String what) {
    List<Token> parts = cursor.qualifiedName(what);
    int count = parts.size();
    if (count > 3) {
      throw parts.get(0).error("a name has at most three parts");
    }
    return new ObjectName(
        count > 1 ? parts.get(count - 2).value() : defaultSchema, parts.get(count - 1).value());
  }

  /** Reads {@code @stage[/path]}, which is in single quotes if the path has spaces. */
  Location location(TokenCursor cursor) {
    Token token = cursor.peek();
    boolean quoted = token.kind() == Token.Kind.STRING;
    if (quoted && !token.value().startsWith("@")) {
      throw token.unsupported("A URL in place of a stage (use CREATE STAGE)");
    }
    String text =
        quoted
            ? cursor.next().value().substring(1)
            : cursor.expect(Token.Kind.STAGE, "@stage").value();
    if (text.startsWith("~") || text.startsWith("%")) {
      throw token.unsupported("A user or table stage (use CREATE STAGE)");
    }
    int slash = text.indexOf('/');
    String prefix = slash < 0 ? "" : text.substring(slash + 1);
    if (prefix.startsWith("/") || ("/" + prefix + "/").contains("/../")) {
      throw token.error("the path leaves the stage");
    }
    try {
      return new Location(parse(slash < 0 ? text : text.substring(0, slash), "a stage"), prefix);
    } catch (SyntaxException e) {
      throw token.error("expected a stage's name after '@'");
    }
  }
}
