package io.icemirror.files.format;

import java.io.IOException;
import java.io.Reader;

/** Keeps what a parser has read of the current record, so that another can go on after its line. */
final class RewindingReader extends Reader {
  private final Reader in;
  private final StringBuilder kept = new StringBuilder();

  /** The offset in the current parser's input of the first kept character. */
  private long base;

  private int position;

  RewindingReader(Reader in) {
    this.in = in;
  }

  /** Lets go of what lies before this offset. */
  void release(long offset) {
    int count = (int) (offset - base);
    if (count > 1 << 16) {
      kept.delete(0, count);
      position -= count;
      base = offset;
    }
  }

  /**
   * Returns the line that goes on from this offset, and makes the next line the start of the input.
   */
  String restartAfterLine(long offset) throws IOException {
    int start = (int) (offset - base);
    int end = kept.indexOf("\n", start);
    char[] more = new char[1 << 13];
    for (int count; end < 0 && (count = in.read(more)) >= 0; ) {
      int from = kept.length();
      end = kept.append(more, 0, count).indexOf("\n", from);
    }
    position = end < 0 ? kept.length() : end + 1;
    base = -position;
    return kept.substring(start, position);
  }

  /** Returns the offset of the first character from here on that is no white space. */
  long skipSpace(long offset) {
    int index = (int) (offset - base);
    while (index < kept.length() && kept.charAt(index) <= ' ') {
      index++;
    }
    return index + base;
  }

  int lineBreaks(long from, long to) {
    return (int)
        kept.subSequence((int) (from - base), (int) (to - base))
            .chars()
            .filter(c -> c == '\n')
            .count();
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int count = Math.min(length, kept.length() - position);
    if (count > 0) {
      kept.getChars(position, position + count, buffer, offset);
    } else {
      count = in.read(buffer, offset, length);
      kept.append(buffer, offset, Math.max(0, count));
    }
    position += Math.max(0, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
