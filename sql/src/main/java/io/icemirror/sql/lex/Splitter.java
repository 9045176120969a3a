package io.icemirror.sql.lex;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a script into statements at its semicolons. The {@code BEGIN ... END} block of a task or a
 * procedure stays whole. Statements come without their semicolon and the comments around them.
 */
public final class Splitter {
  private final Function<TokenCursor, Syntax> syntaxOf;
  private final Syntax usual;

  /** Reads every statement by one syntax. */
  public Splitter(Syntax syntax) {
    this(syntax, head -> syntax);
  }

  /**
   * Reads each statement by the syntax that {@code syntaxOf} picks from its first words, which are
   * read by the usual one.
   */
  public Splitter(Syntax usual, Function<TokenCursor, Syntax> syntaxOf) {
    this.usual = usual;
    this.syntaxOf = syntaxOf;
  }

  /**
   * Returns the statements; the last needs no semicolon.
   *
   * @throws SyntaxException if a string, a quoted name or a comment is not closed
   */
  public List<SqlText> split(SqlText script) {
    List<SqlText> statements = new ArrayList<>();
    scan(script, statements);
    return statements;
  }

  public List<SqlText> split(String script) {
    return split(SqlText.of(script));
  }

  /** Tells a prompt whether every statement typed so far has its closing semicolon. */
  public boolean isComplete(String script) {
    try {
      return scan(SqlText.of(script), new ArrayList<>());
    } catch (SyntaxException stillOpen) {
      return false;
    }
  }

  private boolean scan(SqlText script, List<SqlText> statements) {
    String text = script.text();
    Token first = new Lexer(script, usual).next();
    while (!first.isEnd()) {
      Syntax syntax = syntaxOf.apply(new TokenCursor(text, from(text, first, usual)));
      boolean routine = definesRoutine(new TokenCursor(text, from(text, first, syntax)));
      Lexer lexer = from(text, first, syntax);
      Blocks blocks = new Blocks(routine, syntax == Syntax.SNOWFLAKE);
      Token last = null;
      Token token = lexer.next();
      while (!token.isEnd() && (!token.is(";") || blocks.isOpen())) {
        Token following = lexer.next();
        blocks.see(last, token, following);
        last = token;
        token = following;
      }
      if (last != null) {
        String statement = text.substring(first.start(), last.end());
        statements.add(new SqlText(statement, first.line(), first.column()));
      }
      if (token.isEnd()) {
        return false;
      }
      first = new Lexer(text, token.end(), token.line(), token.column() + 1, usual).next();
    }
    return true;
  }

  private static Lexer from(String text, Token first, Syntax syntax) {
    return new Lexer(text, first.start(), first.line(), first.column(), syntax);
  }

  private static boolean definesRoutine(TokenCursor head) {
    if (!head.accept("CREATE") && !head.accept("ALTER")) {
      return false;
    }
    return head.peek(head.at("OR") ? 2 : 0).isAny("TASK", "PROCEDURE");
  }

  /** Follows the nesting of blocks in one statement. */
  private static final class Blocks {
    private final boolean routine;
    private final boolean anonymousAllowed;
    private int depth;
    private int openCases;
    private boolean declaring;

    Blocks(boolean routine, boolean anonymousAllowed) {
      this.routine = routine;
      this.anonymousAllowed = anonymousAllowed;
    }

    boolean isOpen() {
      return depth > 0 || declaring;
    }

    void see(@Nullable Token before, Token token, Token after) {
      if (token.is(";")) {
        openCases = 0;
      } else if (token.is("DECLARE") && startsStatement(before)) {
        declaring = true;
      } else if (token.is("BEGIN") && startsStatement(before)) {
        if (!after.isAny(";", "TRANSACTION", "WORK", "NAME", "READ")) {
          declaring = false;
          depth++;
        }
      } else if (depth > 0 && before != null && !before.isAny(".", "AS")) {
        if (token.is("CASE") && !before.is("END")) {
          openCases++;
        } else if (token.is("END") && openCases > 0) {
          openCases--;
        } else if (token.is("END") && (after.isEnd() || after.isAny(";", "END"))) {
          depth--;
        }
      }
    }

    private boolean startsStatement(@Nullable Token before) {
      if (before == null) {
        return anonymousAllowed;
      }
      return isOpen()
          ? openCases == 0 && before.isAny(";", "BEGIN", "THEN", "ELSE", "DO", "LOOP")
          : routine && before.is("AS");
    }
  }
}
