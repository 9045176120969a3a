package io.icemirror.targetsql.verify;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The rows whose hash leaves one of these remainders.
 *
 * @param remainders in ascending order
 */
record Ranges(long modulus, List<Long> remainders) {
  static final Ranges ALL = new Ranges(1, List.of(0L));

  /** Returns the condition on a hash {@code r.h}. */
  String condition() {
    return remainders.stream()
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "MOD(r.h, " + modulus + ") IN (", ")"));
  }

  boolean contains(long hash) {
    return Collections.binarySearch(remainders, hash % modulus) >= 0;
  }
}
