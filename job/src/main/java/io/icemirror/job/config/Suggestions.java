package io.icemirror.job.config;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a misspelt word was meant to be. */
public final class Suggestions {
  private Suggestions() {}

  /** Returns the candidate that is fewest edits away, ignoring case. There must be one. */
  public static String nearest(String word, Collection<String> candidates) {
    String lower = word.toLowerCase(Locale.ROOT);
    return Collections.min(
        candidates,
        Comparator.comparingInt(candidate -> edits(lower, candidate.toLowerCase(Locale.ROOT))));
  }

  /** Counts insertions and deletions only, so that a shortened word finds its long form. */
  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j <= to.length(); j++) {
        int above = row[j];
        row[j] =
            from.charAt(i - 1) == to.charAt(j - 1) ? diagonal : 1 + Math.min(above, row[j - 1]);
        diagonal = above;
      }
    }
    return row[to.length()];
  }
}
