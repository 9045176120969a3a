package io.icemirror.sql.lex;

import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;
import java.util.Locale;

/**
 * One lexical unit of SQL.
 *
 * @param text as written
 * @param value what it stands for: without quotes, escapes, or a leading {@code $} or {@code @}
 * @param start offset in the text that was lexed
 */
public record Token(Kind kind, String text, String value, int start, int line, int column) {
  /** The sorts of token. Comments and white space are not tokens. */
  public enum Kind {
    /** A keyword or an unquoted name, which may contain {@code $}. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** {@code $1}. */
    POSITION,
    /** {@code $name}. */
    VARIABLE,
    /** {@code @stage/path}, in Snowflake's syntax only. */
    STAGE,
    /** Punctuation or an operator. */
    SYMBOL,
    /** The end of the input. */
    END
  }

  /** Returns the offset just after this token. */
  public int end() {
    return start + text.length();
  }

  /** Tells whether this is the keyword (in any case) or the symbol; quoted text never is. */
  public boolean is(String keywordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
  }

  /** Tells whether this is any of the keywords or symbols. */
  public boolean isAny(String... keywordsOrSymbols) {
    for (String candidate : keywordsOrSymbols) {
      if (is(candidate)) {
        return true;
      }
    }
    return false;
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  public boolean isEnd() {
    return kind == Kind.END;
  }

  /** Returns the value in upper case, to switch on a keyword. */
  public String upper() {
    return value.toUpperCase(Locale.ROOT);
  }

  /** Returns a syntax error located at this token. */
  public SyntaxException error(String problem) {
    return new SyntaxException(line, column, problem);
  }

  /** Returns the refusal of a Snowflake feature that starts at this token. */
  public SqlException unsupported(String feature) {
    return SqlError.UNSUPPORTED.because(
        feature + " is not supported (line " + line + ", column " + column + ").");
  }
}
