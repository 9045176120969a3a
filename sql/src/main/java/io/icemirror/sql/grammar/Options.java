package io.icemirror.sql.grammar;

import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads lists of {@code NAME = value}. */
public final class Options {
  private Options() {}

  /** Reads options up to the end of the statement, a closing bracket or AS. */
  public static void each(TokenCursor in, Consumer<Token> valueReader) {
    each(in, "an option", token -> false, valueReader);
  }

  /**
   * Reads options up to the end of the statement, a closing bracket, AS, or a token that {@code
   * ends} accepts. Commas between options are optional.
   *
   * @param what all that may come in the place of an option, for an error
   * @param valueReader is given each option's name, and consumes its value
   */
  public static void each(
      TokenCursor in, String what, Predicate<Token> ends, Consumer<Token> valueReader) {
    Set<String> seen = new HashSet<>();
    while (!in.atEnd() && !in.peek().isAny(")", ";", "AS") && !ends.test(in.peek())) {
      refuseClauses(in);
      if (in.peek().kind() != Token.Kind.WORD || !in.peek(1).is("=")) {
        throw in.expected(what + " (an option is NAME = value)");
      }
      Token option = in.next();
      if (!seen.add(option.upper())) {
        throw option.error(option.upper() + " is given twice");
      }
      in.expect("=");
      valueReader.accept(option);
      in.accept(",");
    }
  }

  /** Refuses by name the clauses that Snowflake allows in the CREATE of any object. */
  public static void refuseClauses(TokenCursor in) {
    for (String clause : List.of("CLONE", "COPY GRANTS", "WITH TAG", "TAG")) {
      if (in.at(clause.split(" "))) {
        throw in.peek().unsupported(clause);
      }
    }
  }

  /** Reads a word or a string. */
  public static String word(TokenCursor in, String what) {
    return in.peek().kind() == Token.Kind.WORD ? in.next().value() : in.string(what);
  }

  /** Reads one of the words, bare or as a string, and returns it in upper case. */
  public static String choice(TokenCursor in, String... words) {
    Token token = in.peek();
    String what = "one of " + String.join(", ", words);
    String word = word(in, what).toUpperCase(Locale.ROOT);
    if (!List.of(words).contains(word)) {
      throw token.error("expected " + what + " but found '" + token.value() + "'");
    }
    return word;
  }

  /** Reads a whole number in a range. */
  public static int count(TokenCursor in, String what, int least, int most) {
    Token token = in.peek();
    long number = in.integer(what);
    if (number < least || number > most) {
      throw token.error("%s must be from %d to %d".formatted(what, least, most));
    }
    return (int) number;
  }
}
