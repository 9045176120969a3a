package io.icemirror.postgres.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Makes a {@link Column#initial} from Postgres's text. It goes through the column's codec, so that
 * older rows hold the very value that the stream would have written for them.
 */
public final class Initials {
  private Initials() {}

  /** Returns the initial value for the text, or nothing if it is unfit or has no such form. */
  public static Optional<JsonNode> of(
      String pgText, Reading reading, ValueType type, Codecs codecs) {
    byte[] text = pgText.getBytes(StandardCharsets.UTF_8);
    Literals literals = new Literals(type);
    if (!codecs.forText(reading, type).putText(text, 0, text.length, literals) || literals.remote) {
      return Optional.empty();
    }
    return Optional.of(type.list() ? literals.values : literals.values.get(0));
  }

  /** Spells each value as SQL would cast it back. */
  private static final class Literals implements Cells {
    private final ValueType type;
    private final ArrayNode values = JsonNodeFactory.instance.arrayNode();

    /** Whether a date lies beyond the years that all SQL spells alike. */
    private boolean remote;

    Literals(ValueType type) {
      this.type = type;
    }

    @Override
    public void putNull() {
      values.addNull();
    }

    @Override
    public void putBoolean(boolean value) {
      values.add(Boolean.toString(value));
    }

    @Override
    public void putInt(int value) {
      values.add(
          type.kind() == Kind.DATE
              ? moment(value, Math.abs(value) == Integer.MAX_VALUE, IsoText.formatDate(value, ""))
              : Long.toString(value));
    }

    private String moment(long day, boolean infinite, String text) {
      if (infinite) {
        return day > 0 ? "infinity" : "-infinity";
      }
      remote |= day < IsoText.FIRST_DAY || day > IsoText.LAST_DAY;
      return text;
    }

    @Override
    public void putLong(long value) {
      values.add(
          switch (type.kind()) {
            case TIME -> IsoText.formatTime(value);
            case TIMESTAMP, TIMESTAMPTZ ->
                moment(
                    Math.floorDiv(value, IsoText.MICROS_A_DAY),
                    Math.abs(value) == Long.MAX_VALUE,
                    IsoText.formatTimestamp(0, value, type.kind() == Kind.TIMESTAMPTZ));
            default -> Long.toString(value);
          });
    }

    @Override
    public void putFloat(float value) {
      // With all its digits, it is also the same value in a target that has only doubles.
      putDouble(value);
    }

    @Override
    public void putDouble(double value) {
      values.add(Double.toString(value));
    }

    @Override
    public void putDecimal(long high, long low) {
      byte[] unscaled = ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
      values.add(new BigDecimal(new BigInteger(unscaled), type.scale()).toPlainString());
    }

    @Override
    public void putBytes(byte[] bytes, int offset, int length) {
      values.add(
          type.kind() == Kind.BINARY
              ? HexFormat.of().formatHex(bytes, offset, offset + length)
              : new String(bytes, offset, length, StandardCharsets.UTF_8));
    }

    @Override
    public void beginList() {}

    @Override
    public void endList() {}
  }
}
