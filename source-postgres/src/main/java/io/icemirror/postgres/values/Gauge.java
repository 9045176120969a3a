package io.icemirror.postgres.values;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.postgres.values.Extent.Mark;
import io.icemirror.postgres.values.Reading.Mode;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the {@link Extent} of one column's values. The stream's one reader shows it every value, so
 * an ordinary one is told by a byte or two, and only the others are parsed. It serves one thread.
 */
public final class Gauge {
  private static final Codec ANYTHING = (data, from, to, cells) -> true;
  private static final int YEAR_DIGITS = 4;

  private final Extent known;
  private final boolean elastic;

  /** Returns false for a value that only text holds. */
  private final Codec probe;

  private Extent extent;

  private Gauge(Reading reading, ValueType type, Extent known, TargetLimits limits) {
    this.known = known;
    this.extent = known;
    this.elastic = TypeMapping.isElastic(reading.source(), limits);
    Codec element = probe(reading, type, limits);
    this.probe = type.list() ? new ArrayCodec(element, reading.source().delimiter()) : element;
  }

  /**
   * Returns a gauge for a field; empty if it will never be widened.
   *
   * @param known what the field's values are known to have needed
   */
  public static Optional<Gauge> of(
      Reading reading, ValueType type, Extent known, TargetLimits limits) {
    return reading.mode() == Mode.EXACT
        ? Optional.of(new Gauge(reading, type, known, limits))
            .filter(gauge -> gauge.probe != ANYTHING)
        : Optional.empty();
  }

  /** Returns, by field, the gauges of a shape's columns. The arguments are by field too. */
  public static Map<Integer, Gauge> ofFields(
      TableShape shape,
      Map<Integer, Reading> readings,
      Map<Integer, Extent> extents,
      TargetLimits limits) {
    Map<Integer, Gauge> gauges = new HashMap<>();
    for (Column column : shape.columns()) {
      Reading reading = readings.get(column.id());
      if (reading != null) {
        of(reading, column.type(), extents.getOrDefault(column.id(), Extent.NONE), limits)
            .ifPresent(gauge -> gauges.put(column.id(), gauge));
      }
    }
    return gauges;
  }

  /** Returns, by field, the extents that have grown. */
  public static Map<Integer, Extent> needs(Map<Integer, Gauge> gauges) {
    return gauges.entrySet().stream()
        .filter(gauge -> gauge.getValue().hasGrown())
        .collect(Collectors.toMap(Map.Entry::getKey, gauge -> gauge.getValue().extent));
  }

  private Codec probe(Reading reading, ValueType type, TargetLimits limits) {
    Codec codec = new Codecs(limits, null).scalar(reading, type);
    boolean wide = limits.wideTimes();
    return switch (type.kind()) {
      case DECIMAL ->
          reading.source().isMoney() ? ANYTHING : (data, from, to, cells) -> number(data, from, to);
      case DATE -> wide ? ANYTHING : moment(codec, "", "");
      case TIME -> wide ? ANYTHING : codec;
      case TIMESTAMP, TIMESTAMPTZ -> {
        String zone = type.kind() == Kind.TIMESTAMP ? "" : "+00";
        yield wide
            ? (data, from, to, cells) ->
                data[from + YEAR_DIGITS] == '-' || codec.putText(data, from, to, cells)
            : moment(codec, " 00:00:00" + zone, " 23:59:59.999999" + zone);
      }
      case INTERVAL, JSON -> codec;
      case JSONB -> limits.exactJsonNumbers() ? ANYTHING : codec;
      case BOOLEAN, SMALLINT, INT, LONG, FLOAT, DOUBLE, STRING, UUID, BINARY -> ANYTHING;
    };
  }

  /** Takes a value's text, and returns whether the extent has grown since this gauge was made. */
  public boolean measure(byte[] data, int from, int to) {
    if (!probe.putText(data, from, to, NoCells.INSTANCE)) {
      note(Mark.BEYOND);
    }
    return hasGrown();
  }

  /** Takes a value in binary form. Any but an ordinary one must be measured as text too. */
  public void measureBinary(byte[] data, int from, int to) {
    if (elastic) {
      note(DecimalCodec.wholeDigits(data, from, to), DecimalCodec.decimals(data, from, to));
    }
  }

  @SuppressWarnings("ReferenceEquality") // The extent is replaced only by a larger one.
  public boolean hasGrown() {
    return extent != known;
  }

  public Extent extent() {
    return extent;
  }

  private boolean number(byte[] data, int from, int to) {
    if (data[to - 1] > '9') {
      return false; // NaN or Infinity.
    }
    if (elastic) {
      int first = data[from] == '-' ? from + 1 : from;
      int point = first;
      while (point < to && data[point] != '.') {
        point++;
      }
      int last = to - 1;
      while (last > point && data[last] == '0') {
        last--;
      }
      note(data[first] == '0' ? 0 : point - first, Math.max(0, last - point));
    }
    return true;
  }

  /** Returns the probe for a target whose first and last moments stand for the infinities. */
  private Codec moment(Codec codec, String firstTime, String lastTime) {
    Map<String, Mark> marks =
        Map.of(
            "-infinity",
            Mark.LOW_INFINITY,
            "infinity",
            Mark.HIGH_INFINITY,
            "0001-01-01" + firstTime,
            Mark.LOW_END,
            "9999-12-31" + lastTime,
            Mark.HIGH_END);
    return (data, from, to, cells) -> {
      if (data[from] > '0'
          && data[from] < '9'
          && data[from + YEAR_DIGITS] == '-'
          && data[to - 1] != 'C') {
        return true;
      }
      Mark mark = marks.get(new String(data, from, to - from, StandardCharsets.US_ASCII));
      if (mark != null) {
        note(mark);
      }
      return mark != null || codec.putText(data, from, to, cells);
    };
  }

  private void note(int digits, int scale) {
    if (digits > extent.digits() || scale > extent.scale()) {
      extent = extent.with(new Extent(digits, scale, Set.of()));
    }
  }

  private void note(Mark mark) {
    if (!extent.has(mark)) {
      extent = extent.with(Extent.of(mark));
    }
  }
}
