package io.icemirror.postgres.values;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The one text of a value, where Postgres has several or one that misleads: numbers and money are
 * plain and have no trailing zeros, and a char(n) has no padding. The target's SQL spells the older
 * rows of a column that became text in the same way.
 */
final class ExactText {
  private ExactText() {}

  /** Returns what turns Postgres's text into it; empty if the two are the same. */
  static Optional<UnaryOperator<String>> of(PgType type) {
    return ofScalar(type)
        .map(element -> type.isArray() ? array -> eachElement(array, element) : element);
  }

  /** Returns the same for the type's values or, if it is an array, for its elements. */
  static Optional<UnaryOperator<String>> ofScalar(PgType type) {
    return Optional.<UnaryOperator<String>>ofNullable(
        switch (type.scalarOid()) {
          case PgType.NUMERIC -> ExactText::withoutTrailingZeros;
          case PgType.MONEY -> money -> amount(money, type.moneyScale());
          case PgType.BPCHAR -> padded -> withoutTrailing(padded, ' ');
          default -> null;
        });
  }

  private static String withoutTrailingZeros(String number) {
    return number.indexOf('.') < 0 ? number : withoutTrailing(withoutTrailing(number, '0'), '.');
  }

  private static String withoutTrailing(String text, char unwanted) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == unwanted) {
      end--;
    }
    return text.substring(0, end);
  }

  /**
   * In every locale, the digits are those of the stored integer, and a debt has a sign or brackets.
   */
  private static String amount(String money, int scale) {
    long negated = 0;
    boolean negative = false;
    for (int i = 0; i < money.length(); i++) {
      char next = money.charAt(i);
      if (next >= '0' && next <= '9') {
        negated = negated * 10 - (next - '0');
      }
      negative |= next == '-' || next == '(' || next == '\u2212';
    }
    return withoutTrailingZeros(
        BigDecimal.valueOf(negative ? negated : -negated, scale).toPlainString());
  }

  /** The elements of the three types have commas between them, and keep the array's dimensions. */
  private static String eachElement(String array, UnaryOperator<String> respell) {
    int at = array.indexOf('{');
    StringBuilder result = new StringBuilder(array.substring(0, at));
    while (at < array.length()) {
      if (isPunctuation(array.charAt(at))) {
        result.append(array.charAt(at++));
        continue;
      }
      StringBuilder element = new StringBuilder();
      boolean quoted = array.charAt(at) == '"';
      at += quoted ? 1 : 0;
      while (quoted ? array.charAt(at) != '"' : !isPunctuation(array.charAt(at))) {
        at += array.charAt(at) == '\\' ? 1 : 0;
        element.append(array.charAt(at++));
      }
      at += quoted ? 1 : 0;
      String text = element.toString();
      result.append(!quoted && text.equals("NULL") ? text : quotedIfNeeded(respell.apply(text)));
    }
    return result.toString();
  }

  private static boolean isPunctuation(char character) {
    return character == '{' || character == '}' || character == ',';
  }

  private static String quotedIfNeeded(String element) {
    boolean needed =
        element.isEmpty()
            || element.equalsIgnoreCase("NULL")
            || element.chars().anyMatch(each -> "{},\"\\ \t\n\r\013\f".indexOf(each) >= 0);
    return needed ? '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : element;
  }
}
