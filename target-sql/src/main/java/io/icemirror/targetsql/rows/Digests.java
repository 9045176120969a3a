package io.icemirror.targetsql.rows;

import io.icemirror.core.model.ValueType;
import java.util.function.UnaryOperator;

/** What engines spell differently in a checksum. Arguments are SQL, and nulls give nulls. */
public interface Digests {
  /** Returns the MD5 of a text's UTF-8 bytes, in lower-case hex digits. */
  default String md5(String text) {
    return "MD5(" + text + ")";
  }

  /** Returns the number that fifteen hex digits stand for. */
  String number(String hexDigits);

  /** Returns a timestamp's microseconds since 1970, or a time's since midnight. */
  String micros(String value, ValueType.Kind kind);

  /** Returns the text of a finite date or timestamp as given, and an infinity's own. */
  default String unlessInfinite(String value, String text) {
    return "CASE WHEN isfinite(%s) THEN %s ELSE CAST(%1$s AS VARCHAR) END".formatted(value, text);
  }

  /** Returns the texts of a list's elements with commas between them; empty for an empty list. */
  String joined(String list, ValueType element, UnaryOperator<String> text);

  /** Returns whether a table of the engine always gives -0 and 0 back as they were stored. */
  default boolean keepsSignOfZero() {
    return true;
  }

  /** Returns whether the engine keeps values of this type as the log has them. */
  default boolean keepsText(ValueType type) {
    return true;
  }
}
