package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.model.TargetLimits;
import java.util.Arrays;

/**
 * Carries jsonb as its text. Where the target would round a long number inside a document, the
 * document is unfit, though its cell holds it.
 */
final class JsonbCodec implements Codec.Binary {
  private static final int MAX_DIGITS = 38;

  /** The binary form is the text after a version number of one byte. */
  private static final int PREFIX = 1;

  private final TargetLimits limits;

  JsonbCodec(TargetLimits limits) {
    this.limits = limits;
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {

    cells.putBytes(data, from, to - from);
    return numbersFit(data, from, to);
  }

  @Override
  public boolean tryBinary(byte[] data, int from, int to, Cells cells) {
    int start = from + PREFIX;
    if (!numbersFit(data, start, to)) {
      return false;
    }
    cells.putBytes(data, start, to - start);
    return true;
  }

  @Override
  public byte[] textOf(byte[] data, int from, int to) {
    return Arrays.copyOfRange(data, from + PREFIX, to);
  }

  private boolean numbersFit(byte[] data, int from, int to) {
    int i = limits.exactJsonNumbers() ? to : from;
    while (i < to) {
      if (data[i] == '"') {
        i = skipString(data, i, to);
      } else if (isDigit(data[i])) {
        // Postgres prints the numbers of a jsonb without exponents.
        int point = skipDigits(data, i, to);
        int end = point < to && data[point] == '.' ? skipDigits(data, point + 1, to) : point;
        int last = end - 1;
        while (last > point && data[last] == '0') {
          last--;
        }
        int decimals = Math.max(0, last - point);
        int whole = data[i] == '0' ? 0 : point - i;
        if (decimals > limits.maxScale() || whole + decimals > MAX_DIGITS) {
          return false;
        }
        i = end;
      } else {
        i++;
      }
    }
    return true;
  }

  private static int skipString(byte[] data, int quote, int to) {
    int i = quote + 1;
    while (i < to && data[i] != '"') {
      i += data[i] == '\\' ? 2 : 1;
    }
    return i + 1;
  }

  private static int skipDigits(byte[] data, int from, int to) {
    int i = from;
    while (i < to && isDigit(data[i])) {
      i++;
    }
    return i;
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
