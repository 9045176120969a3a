package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.util.Optional;
import java.util.UUID;

/** Chooses the codec for a column. */
public final class Codecs {
  private Codecs() {}

  /** Returns a codec for the text form of any Postgres type that maps to the given one. */
  public static Codec forText(ValueType type, char delimiter, TargetLimits limits) {
    Codec scalar = scalar(type, limits);
    return type.list() ? new ArrayCodec(scalar, delimiter, limits.maxTextBytes()) : scalar;
  }

  /** Returns a codec for the column's binary form, if it has one that we read. */
  public static Optional<Codec.Binary> forBinary(
      PgType source, ValueType type, TargetLimits limits) {
    Kind own = TypeMapping.kind(source.oid());
    boolean readable =
        switch ((int) source.oid()) {
          case PgType.TEXT, PgType.VARCHAR, PgType.BPCHAR, PgType.NAME -> own == type.kind();
          default -> own == type.kind() && own != Kind.STRING;
        };
    return readable && !type.list() ? Optional.of(scalar(type, limits)) : Optional.empty();
  }

  private static Codec.Binary scalar(ValueType type, TargetLimits limits) {
    return switch (type.kind()) {
      case BOOLEAN -> new BooleanCodec();
      case SMALLINT -> new IntegerCodec(Short.BYTES);
      case INT -> new IntegerCodec(Integer.BYTES);
      case LONG -> new IntegerCodec(Long.BYTES);
      case FLOAT -> new FloatCodec(Float.BYTES);
      case DOUBLE -> new FloatCodec(Double.BYTES);
      case DECIMAL -> new DecimalCodec(type.precision(), type.scale());
      case DATE -> new DateCodec();
      case TIME -> new TimeCodec();
      case TIMESTAMP -> new TimestampCodec(false);
      case TIMESTAMPTZ -> new TimestampCodec(true);
      case STRING, INTERVAL -> new StringCodec(limits.maxTextBytes());
      case UUID -> new UuidCodec();
      case JSON -> new JsonCodec(limits);
      case JSONB -> new JsonbCodec(limits);
      case BINARY -> new ByteaCodec(limits.maxBinaryBytes());
    };
  }

  /** Puts the cell for a value that has no near neighbour, and returns that it is not exact. */
  static boolean putUnfit(Cells cells) {
    cells.putNull();
    return false;
  }
}
