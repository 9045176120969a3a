package io.icemirror.postgres.values;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.icemirror.core.log.parquet.Cells;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;

/** Reads an exact number into a double. It is unfit if the double does not print as that number. */
final class NearestDoubleCodec implements Codec {
  /** A decimal of so many digits comes back from a double unchanged. */
  private static final int SAFE_DIGITS = 15;

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    String text = new String(data, from, to - from, StandardCharsets.US_ASCII);
    double nearest = Double.parseDouble(text);
    boolean finite = Character.isDigit(data[to - 1]);
    if (finite && Double.isInfinite(nearest)) {
      return Codecs.putUnfit(cells);
    }
    cells.putDouble(nearest);
    return !finite
        || text.length() <= SAFE_DIGITS
        || new BigDecimal(text).compareTo(new BigDecimal(NumberOutput.toString(nearest, true)))
            == 0;
  }
}
