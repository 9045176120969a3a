package io.icemirror.files.format;

import io.icemirror.files.model.Limits;

/** Counts what one record's nested values take, and fails the file past a limit. */
final class RecordBudget {
  private final int recordSize;
  private int values;
  private long size;

  RecordBudget(Limits limits) {
    this.recordSize = limits.recordSize();
  }

  void startRecord() {
    values = 0;
    size = 0;
  }

  /** Counts one value at this depth. */
  void value(int depth) {
    if (depth > Limits.DEPTH) {
      throw BadData.inFile(
          "A record is nested more than " + Limits.DEPTH + " levels deep, which is the limit.");
    }
    if (++values > Limits.VALUES) {
      throw tooManyValues();
    }
  }

  /** Counts a field's name where it will be spelled out for each value: within a nested one. */
  String name(String name, int depth) {
    bytes(depth > 1 ? name.length() : 0);
    return name;
  }

  void bytes(long count) {
    size += count;
    if (size > recordSize) {
      throw tooLarge(recordSize, "");
    }
  }

  static BadData tooManyValues() {
    return BadData.inFile(
        "A record has more than %,d values, which is the limit. If the file is one array or element around many records, set STRIP_OUTER_ARRAY or STRIP_OUTER_ELEMENT."
            .formatted(Limits.VALUES));
  }

  static BadData tooLarge(int limit, String hint) {
    return BadData.inFile(
        "A record is larger than the limit of %,d (pipes.max-record-size).%s"
            .formatted(limit, hint));
  }
}
