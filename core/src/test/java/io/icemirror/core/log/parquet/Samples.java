package io.icemirror.core.log.parquet;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Random values of every type of the log, and what their statistics should be. */
final class Samples {
  private static final long FIRST_DAY = -719_162;
  private static final long END_DAY = 2_932_897;
  private static final long DAY = 86_400_000_000L;
  private static final double[] SPECIAL = {
    0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.NaN
  };
  private static final String[] LETTERS = {"a", "Z", " ", "\0", "é", "世", "\uffee", "😀"};

  private Samples() {}

  /** Returns a column for every type and every list type, with each width of decimal. */
  static List<Column> columns() {
    List<ValueType> types = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      if (kind != Kind.DECIMAL) {
        types.add(ValueType.of(kind));
      }
    }
    for (int precision : new int[] {1, 9, 10, 18, 19, 22, 28, 33, 38}) {
      types.add(ValueType.decimal(precision, precision / 3));
    }
    List<Column> columns = new ArrayList<>();
    for (ValueType type : types) {
      for (ValueType each : List.of(type, type.asList())) {
        int id = Column.FIRST_ID + 2 * columns.size();
        columns.add(Column.of(id, "v" + id, each));
      }
    }
    return columns;
  }

  static Object value(ValueType type, double nullShare, Random random) {
    if (random.nextDouble() < nullShare) {
      return null;
    }
    if (type.list()) {
      return IntStream.range(0, random.nextInt(4))
          .mapToObj(i -> value(type.element(), nullShare, random))
          .toList();
    }
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case SMALLINT -> (int) (short) random.nextInt();
      case INT -> random.nextInt();
      case LONG -> random.nextLong();
      case FLOAT -> (float) real(random);
      case DOUBLE -> real(random);
      case DECIMAL -> {
        BigInteger digits =
            new BigInteger(1 + random.nextInt(130), random)
                .mod(BigInteger.TEN.pow(type.precision()));
        yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
      }
      case DATE -> (int) random.nextLong(FIRST_DAY, END_DAY);
      case TIME -> random.nextLong(DAY);
      case TIMESTAMP, TIMESTAMPTZ -> random.nextLong(FIRST_DAY * DAY, END_DAY * DAY);
      case STRING, INTERVAL, UUID, JSON, JSONB ->
          random
              .ints(random.nextInt(6), 0, LETTERS.length)
              .mapToObj(i -> LETTERS[i])
              .collect(Collectors.joining());
      case BINARY -> {
        byte[] bytes = new byte[random.nextInt(6)];
        random.nextBytes(bytes);
        yield ByteBuffer.wrap(bytes);
      }
    };
  }

  private static double real(Random random) {
    return random.nextInt(40) == 0
        ? SPECIAL[random.nextInt(SPECIAL.length)]
        : random.nextGaussian() * 1e6;
  }

  static void put(Object value, Cells cells) {
    if (value == null) {
      cells.putNull();
    } else if (value instanceof List<?> list) {
      cells.beginList();
      list.forEach(element -> put(element, cells));
      cells.endList();
    } else if (value instanceof Boolean flag) {
      cells.putBoolean(flag);
    } else if (value instanceof Integer number) {
      cells.putInt(number);
    } else if (value instanceof Long number) {
      cells.putLong(number);
    } else if (value instanceof Float number) {
      cells.putFloat(number);
    } else if (value instanceof Double number) {
      cells.putDouble(number);
    } else if (value instanceof BigDecimal number) {
      cells.putUnscaled(number.unscaledValue());
    } else if (value instanceof ByteBuffer bytes) {
      cells.putBytes(bytes.array(), 0, bytes.limit());
    } else {
      cells.putString((String) value);
    }
  }

  /** Returns the count of nulls and the bounds that a scalar column of these values should have. */
  static String statistics(List<Object> values, boolean searched) {
    List<Object> present = values.stream().filter(Objects::nonNull).toList();
    int nulls = values.size() - present.size();
    if (present.isEmpty()
        || present.stream().map(Plain::of).anyMatch("NaN"::equals)
        || !(present.get(0) instanceof Number
            || (searched && !(present.get(0) instanceof Boolean)))) {
      return statistics(nulls, null, null);
    }
    Object min = Collections.min(present, Samples::compare);
    Object max = Collections.max(present, Samples::compare);
    return statistics(nulls, isFloatZero(min) ? -0.0 : min, isFloatZero(max) ? 0.0 : max);
  }

  static String statistics(long nulls, Object min, Object max) {
    return nulls + " " + Plain.of(min) + " " + Plain.of(max);
  }

  private static boolean isFloatZero(Object value) {
    return (value instanceof Float || value instanceof Double)
        && ((Number) value).doubleValue() == 0;
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object a, Object b) {
    return a instanceof String || a instanceof ByteBuffer
        ? Plain.of(a).compareTo(Plain.of(b))
        : ((Comparable<Object>) a).compareTo(b);
  }
}
