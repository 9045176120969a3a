package io.icemirror.files.format;

import java.util.HashSet;
import java.util.Set;

/**
 * Counts a file's distinct names, because the JSON and XML parsers keep each that they have met.
 */
final class NameBudget {
  private static final long MOST_BYTES = 32 << 20;
  private static final int ENTRY_BYTES = 128;

  private final Set<String> names = new HashSet<>();
  private long bytes;

  String note(String name) {
    if (names.add(name)) {
      bytes += ENTRY_BYTES + 2L * name.length();
      if (bytes > MOST_BYTES) {
        throw BadData.inFile(
            "The file's distinct keys or element names take more than %,d bytes, which is the limit. Split the file, or keep data in values and not in names."
                .formatted(MOST_BYTES));
      }
    }
    return name;
  }
}
