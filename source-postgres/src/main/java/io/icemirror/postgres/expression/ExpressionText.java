package io.icemirror.postgres.expression;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.Parser;

/** What must be known about the text of an expression without asking Postgres. */
public final class ExpressionText {
  /** Postgres prints expressions without comments, escape strings or dollar quotes. */
  private static final String QUOTED = "'[^']*+'|\"[^\"]*+\"";

  private static final Pattern QUOTED_OR_NUMBER = Pattern.compile(QUOTED + "|\\b\\d++\\.\\d++\\b");
  private static final Pattern QUOTED_OR_MARK = Pattern.compile(QUOTED + "|\\?");
  private static final Pattern ESCAPE_STRING = Pattern.compile("(?i)\\be'");
  private static final Pattern MOMENT =
      Pattern.compile("(?i)'[^']*\\b(now|today|tomorrow|yesterday)\\b[^']*'");

  private static final Pattern QUOTED_OR_OBJECT =
      Pattern.compile(
          "\"[^\"]*+\"|((?:'[^']*+')++)(?:::(reg(?:class|type|proc|procedure|oper|operator|config|dictionary|collation)"
              + "|(regrole|regnamespace|aclitem))(?![\\w.]))?");

  private ExpressionText() {}

  /** Returns whether the user's text stays inside the parentheses that are put around it. */
  static boolean isEnclosed(String condition) {
    // An escape string can go on in the next line, where the driver's scanner does not expect it.
    if (condition.contains("\\'") && ESCAPE_STRING.matcher(condition).find()) {
      return false;
    }
    char[] text = ("(" + condition + "\n)").toCharArray();
    int depth = 0;
    for (int at = 0; at < text.length; at++) {
      switch (text[at]) {
        case '\'' -> at = Parser.parseSingleQuotes(text, at, true);
        case '"' -> at = Parser.parseDoubleQuotes(text, at);
        case '$' -> at = Parser.parseDollarQuotes(text, at);
        case '-' -> at = Parser.parseLineComment(text, at);
        case '/' -> at = Parser.parseBlockComment(text, at);
        case '(' -> depth++;
        case ')' -> {
          if (--depth == 0) {
            return at == text.length - 1;
          }
        }
        case ';' -> at = text.length;
        default -> {}
      }
    }
    return false;
  }

  /** Returns whether the user's text may name a column. It errs only by saying that it does. */
  public static boolean mentions(String condition, String column) {
    String name = column.replace("\"", "\"\"").toLowerCase(Locale.ROOT);
    return Pattern.compile("(?<![a-z_])" + Pattern.quote(name) + "(?![a-z0-9_])")
        .matcher(condition.toLowerCase(Locale.ROOT))
        .find();
  }

  /**
   * Returns a word such as {@code today} that Postgres has turned into a constant of this moment.
   */
  static Optional<String> frozenMoment(String condition, String printed) {
    return MOMENT
        .matcher(condition)
        .results()
        .map(found -> found.group(1))
        .filter(word -> !printed.contains(word))
        .findFirst();
  }

  /** Returns whether the user's text may put a table's name before a column. */
  static boolean qualifiesBy(String condition, String table) {
    String name = table.replace("\"", "\"\"").toLowerCase(Locale.ROOT);
    return Pattern.compile("(?<!\\w)" + Pattern.quote(name) + "\"?\\s*\\.")
        .matcher(condition.toLowerCase(Locale.ROOT))
        .find();
  }

  /**
   * Returns the type of a constant in printed text that stands for whichever object has some name.
   * Built-in objects, which print without a schema, keep their names and do not count.
   */
  static Optional<String> typeOfNamingConstant(String printed) {
    return QUOTED_OR_OBJECT
        .matcher(printed)
        .results()
        .filter(
            found ->
                found.group(2) != null && (found.group(3) != null || found.group(1).contains(".")))
        .map(found -> found.group(2))
        .findFirst();
  }

  /** Returns whether printed text names anything outside {@code pg_catalog}. */
  static boolean hasQualifiedName(String printed) {
    return QUOTED_OR_NUMBER.matcher(printed).replaceAll("").contains(".");
  }

  /** Doubles the question marks of operators, which the driver would take for parameters. */
  public static String forDriver(String printed) {
    return QUOTED_OR_MARK.matcher(printed).replaceAll(ExpressionText::doubleMark);
  }

  private static String doubleMark(MatchResult found) {
    return found.group().equals("?") ? "??" : Matcher.quoteReplacement(found.group());
  }
}
