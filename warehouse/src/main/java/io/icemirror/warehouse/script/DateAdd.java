package io.icemirror.warehouse.script;

import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import java.util.List;
import java.util.Optional;

/** Snowflake's {@code dateadd(part, amount, time)}, as DuckDB's arithmetic. */
final class DateAdd {
  /**
   * A part's spellings, the function that makes an interval of it, and whether dates stay dates.
   */
  private record Part(String names, String function, boolean wholeDays) {}

  private static final List<Part> PARTS =
      List.of(
          new Part("YEARS?|Y{1,4}|YRS?", "to_years", true),
          new Part("QUARTERS?|Q|QTRS?", "to_quarters", true),
          new Part("MONTHS?|MM|MONS?", "to_months", true),
          new Part("WEEKS?|W|WK|WEEKOFYEAR|WOY|WY", "to_weeks", true),
          new Part("DAYS?|DD?|DAYOFMONTH", "to_days", true),
          new Part("HOURS?|HH?|HRS?", "to_hours", false),
          new Part("MINUTES?|MI?|MINS?", "to_minutes", false),
          new Part("SECONDS?|S|SECS?", "to_seconds", false),
          new Part("MILLISECONDS?|MS|MSEC", "to_milliseconds", false),
          new Part("MICROSECONDS?|US|USEC", "to_microseconds", false));

  private DateAdd() {}

  /** Tells whether the token names a part; if not, the call may be of a user's own macro. */
  static boolean isPart(Token token) {
    return part(token).isPresent();
  }

  static String translate(Token partName, String amount, String time) {
    Part part = part(partName).orElseThrow();
    List<Token> tokens = Lexer.tokens(SqlText.of(time), Syntax.DUCKDB);
    boolean text = tokens.size() == 2 && tokens.get(0).kind() == Token.Kind.STRING;
    boolean zoned = text && tokens.get(0).value().matches(".*:\\d.*([+-][\\d:]+|Z)");
    String start =
        text ? "CAST(" + time + (zoned ? " AS TIMESTAMPTZ)" : " AS TIMESTAMP)") : "(" + time + ")";
    String sum =
        "(%s + %s(CAST(%s AS %s)))"
            .formatted(start, part.function(), amount, part.wholeDays() ? "INTEGER" : "BIGINT");
    return part.wholeDays() && !text ? "cast_to_type(" + sum + ", " + start + ")" : sum;
  }

  private static Optional<Part> part(Token token) {
    return PARTS.stream().filter(part -> token.upper().matches(part.names())).findFirst();
  }
}
