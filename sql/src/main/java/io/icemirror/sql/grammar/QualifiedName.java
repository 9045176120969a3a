package io.icemirror.sql.grammar;

import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.SyntaxException;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.util.List;
import java.util.Optional;

/** A name as the user wrote it: {@code [[database.]schema.]name}, without quotes. */
public record QualifiedName(List<String> parts) {
  public QualifiedName {
    parts = List.copyOf(parts);
  }

  /** Consumes a name, which an error calls {@code what}. */
  public static QualifiedName read(TokenCursor in, String what) {
    List<Token> parts = in.qualifiedName(what);
    if (parts.size() > 3) {
      throw parts.get(0).error("a name has at most three parts");
    }
    return of(parts);
  }

  public static QualifiedName of(List<Token> parts) {
    return new QualifiedName(parts.stream().map(Token::value).toList());
  }

  /** Reads a name that was given as a string. A text that is no name in SQL is one bare name. */
  public static QualifiedName parse(String text) {
    try {
      TokenCursor in = new TokenCursor(SqlText.of(text), Syntax.DUCKDB);
      QualifiedName name = read(in, "a name");
      return in.atEnd() ? name : new QualifiedName(List.of(text));
    } catch (SyntaxException notAName) {
      return new QualifiedName(List.of(text));
    }
  }

  public Optional<String> schema() {
    return parts.size() == 1 ? Optional.empty() : Optional.of(parts.get(parts.size() - 2));
  }

  public String last() {
    return parts.get(parts.size() - 1);
  }

  @Override
  public String toString() {
    return String.join(".", parts);
  }
}
