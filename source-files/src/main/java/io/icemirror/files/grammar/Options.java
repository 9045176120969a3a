package io.icemirror.files.grammar;

import com.google.re2j.PatternSyntaxException;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** Reads lists of {@code NAME = value}. */
final class Options {
  private Options() {}

  /**
   * Reads options up to the end, a closing bracket or AS, and has the handler read each value.
   * Commas between them are optional.
   */
  static void each(TokenCursor cursor, Consumer<Token> handler) {
    Set<String> seen = new HashSet<>();
    while (!cursor.atEnd() && !cursor.peek().isAny(")", ";", "AS")) {
      Token option = cursor.expect(Token.Kind.WORD, "an option");
      if (!seen.add(option.upper())) {
        throw option.error(option.upper() + " is given twice");
      }
      cursor.expect("=");
      handler.accept(option);
      cursor.accept(",");
    }
  }

  /** Reads a word or a string. */
  static String word(TokenCursor cursor, String what) {
    return cursor.peek().kind() == Token.Kind.WORD ? cursor.next().value() : cursor.string(what);
  }

  /** Reads one of the words, bare or as a string, and returns it in upper case. */
  static String choice(TokenCursor cursor, String... words) {
    Token token = cursor.peek();
    String what = "one of " + String.join(", ", words);
    String word = word(cursor, what).toUpperCase(Locale.ROOT);
    if (!List.of(words).contains(word)) {
      throw token.error("expected " + what + " but found '" + token.value() + "'");
    }
    return word;
  }

  /** Reads a whole number in a range. */
  static int count(TokenCursor cursor, String what, int least, int most) {
    Token token = cursor.peek();
    long number = cursor.integer(what);
    if (number < least || number > most) {
      throw token.error("%s must be from %d to %d".formatted(what, least, most));
    }
    return (int) number;
  }

  /** Reads a regular expression. */
  static String pattern(TokenCursor cursor) {
    Token token = cursor.expect(Token.Kind.STRING, "a regular expression in quotes");
    try {
      return com.google.re2j.Pattern.compile(token.value()).pattern();
    } catch (PatternSyntaxException e) {
      throw token.error(
          "PATTERN is a regular expression such as '.*[.]csv', and this one has a fault: "
              + e.getDescription());
    }
  }
}
