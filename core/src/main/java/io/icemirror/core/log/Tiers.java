package io.icemirror.core.log;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Chooses neighbouring files to merge. A merge at least triples the size of the file that any row
 * is in, so a row is rewritten a logarithmic number of times, and so many files remain.
 *
 * @param fewest how many files make a merge worth its cost
 * @param most how many files one merge may read
 * @param largestBytes the size that a merge may not exceed
 */
public record Tiers(int fewest, int most, long largestBytes) {
  private static final int GROWTH = 3;

  /** Returns groups of neighbours, in order. Each spans at most {@code longest} by {@code time}. */
  public <T> List<List<T>> groups(
      List<T> files,
      ToLongFunction<T> bytes,
      ToLongFunction<T> start,
      ToLongFunction<T> end,
      long longest) {
    List<List<T>> groups = new ArrayList<>();
    int first = 0;
    while (first + fewest <= files.size()) {
      long began = start.applyAsLong(files.get(first));
      long total = 0;
      long largest = 0;
      int chosen = 0;
      for (int count = 1; count <= most && first + count <= files.size(); count++) {
        T file = files.get(first + count - 1);
        total += bytes.applyAsLong(file);
        largest = Math.max(largest, bytes.applyAsLong(file));
        if (total > largestBytes || end.applyAsLong(file) - began > longest) {
          break;
        }
        if (count >= fewest && largest * GROWTH <= total) {
          chosen = count;
        }
      }
      if (chosen > 0) {
        groups.add(files.subList(first, first + chosen));
      }
      first += Math.max(1, chosen);
    }
    return groups;
  }

  public <T> List<List<T>> groups(List<T> files, ToLongFunction<T> bytes) {
    return groups(files, bytes, file -> 0, file -> 0, 0);
  }
}
