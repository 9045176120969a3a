package io.icemirror.postgres.rows;

import io.icemirror.postgres.values.Extent;
import io.icemirror.postgres.values.Gauge;
import io.icemirror.postgres.values.Wire;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Measures the values in one relation's row messages, before the rows are given a shape. */
public final class RowGauge {
  private final Map<Integer, Gauge> byField;
  private final int places;

  /** By a value's place in a tuple, up to the last place that has a gauge. */
  private final @Nullable Gauge[] gauges;

  /**
   * Prepares to measure tuples.
   *
   * @param fields for each column of a tuple, the field that takes it, or 0
   * @param byField the gauges of the fields that may need widening
   */
  public RowGauge(List<Integer> fields, Map<Integer, Gauge> byField) {
    this.byField = Map.copyOf(byField);
    this.places = fields.size();
    int length = byField.keySet().stream().mapToInt(fields::indexOf).max().orElse(-1) + 1;
    gauges = fields.stream().limit(length).map(byField::get).toArray(Gauge[]::new);
  }

  /**
   * Returns whether a row needs more than its columns are known to have needed.
   *
   * @param offset where the message's first tuple starts, with the byte that says which it is
   * @param outside the values that lie {@link ChangeWriter#OUTSIDE} the message
   */
  public boolean isExceededBy(byte[] message, int offset, List<byte[]> outside) {
    boolean exceeded = false;
    int at = gauges.length == 0 ? message.length : offset;
    while (at < message.length) {
      // The new tuple is the last, so its end need not be found.
      boolean last = message[at] == 'N';
      int count = last ? gauges.length : places;
      at += 1 + Short.BYTES;
      for (int place = 0; place < count; place++) {
        byte kind = message[at++];
        if (kind == 'n' || kind == 'u') {
          continue;
        }
        Gauge gauge = place < gauges.length ? gauges[place] : null;
        int number = Wire.int32(message, at);
        at += Integer.BYTES;
        if (kind != ChangeWriter.OUTSIDE) {
          exceeded |= gauge != null && gauge.measure(message, at, at + number);
          at += number;
        } else if (gauge != null) {
          exceeded |= gauge.measure(outside.get(number), 0, outside.get(number).length);
        }
      }
      at = last ? message.length : at;
    }
    return exceeded;
  }

  /** Returns, by field, the extents that have grown. */
  public Map<Integer, Extent> needs() {
    return Gauge.needs(byField);
  }
}
