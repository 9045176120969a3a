package io.icemirror.postgres.spelling;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Cuts a value's text where arrays, composites, ranges and ACL items do, and drops their quoting.
 * However deep a name lies in a value, its first word is then among the value's words. Another name
 * may share that word, which at worst costs a snapshot.
 */
final class Words {
  private static final Pattern QUOTING = Pattern.compile("[\"\\\\]");
  private static final Pattern SEPARATORS = Pattern.compile("[{}()\\[\\],=/\\s]+");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,10}");

  private Words() {}

  /** Every text has the empty word, which stands for a name that has only separators. */
  static Stream<String> of(String text) {
    return Stream.concat(
        SEPARATORS.splitAsStream(QUOTING.matcher(text).replaceAll("")).filter(w -> !w.isEmpty()),
        Stream.of(""));
  }

  static String first(String name) {
    return of(name).findFirst().orElseThrow();
  }

  /** Returns the OID that a word could be, as a dropped object is printed; else 0. */
  static long oid(String word) {
    long number = NUMBER.matcher(word).matches() ? Long.parseLong(word) : 0;
    return number >>> Integer.SIZE == 0 ? number : 0;
  }
}
