package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.runtime.Secret;
import io.icemirror.postgres.values.Reading.Mode;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the codec for a column. */
public record Codecs(TargetLimits limits, @Nullable HashKey hashKey) {
  /** Reads the key now, so that one run of the job has one key. */
  public static Codecs of(TargetLimits limits, @Nullable Secret hashKey) {
    return new Codecs(limits, hashKey == null ? null : new HashKey(hashKey));
  }

  /** Returns a codec for the column's text form. */
  public Codec forText(Reading reading, ValueType type) {
    PgType source = reading.source();
    if (reading.mode() == Mode.HASHED) {
      return RespellingCodec.before(ExactText.of(source), keyOf(reading).newCodec());
    }
    if (type.list()) {
      return new ArrayCodec(scalar(reading, type), source.delimiter());
    }
    if (source.isArray()) {
      return RespellingCodec.before(
          ExactText.of(source).filter(any -> reading.mode() == Mode.EXACT), new StringCodec(false));
    }
    return scalar(reading, type);
  }

  /** Returns a codec for the column's binary form, if it has one that we read. */
  public Optional<Codec.Binary> forBinary(Reading reading, ValueType type) {
    return reading.mode() != Mode.HASHED
            && readsBinary(reading.source(), type)
            && scalar(reading, type) instanceof Codec.Binary binary
        ? Optional.of(binary)
        : Optional.empty();
  }

  /** Returns whether a snapshot can take a column's values as Postgres stores them. */
  public static boolean readsBinary(PgType source, ValueType type) {
    return !source.isArray()
        && TypeMapping.kind(source.scalarOid()) == type.kind()
        && switch (source.scalarOid()) {
          case PgType.TEXT, PgType.VARCHAR, PgType.BPCHAR, PgType.NAME -> true;
          case PgType.MONEY, PgType.INTERVAL -> false;
          default -> type.kind() != Kind.STRING;
        };
  }

  private HashKey keyOf(Reading reading) {
    if (hashKey == null || !hashKey.id().equals(reading.keyId())) {
      throw new MirrorException(
          MirrorException.Kind.PASSING,
          "source.hash-key is not the key that the job started with. It must be the same on every machine.");
    }
    return hashKey;
  }

  /** Returns the codec for a value that is no array, or for an element. */
  Codec scalar(Reading reading, ValueType type) {
    TimeRange range = TimeRange.of(reading, limits);
    return switch (type.kind()) {
      case BOOLEAN -> new BooleanCodec();
      case SMALLINT -> new IntegerCodec(Short.BYTES);
      case INT -> new IntegerCodec(Integer.BYTES);
      case LONG -> new IntegerCodec(Long.BYTES);
      case FLOAT -> new FloatCodec(Float.BYTES);
      case DOUBLE -> toDouble(reading);
      case DECIMAL -> toDecimal(reading.source(), type);
      case DATE -> new DateCodec(range);
      case TIME -> new TimeCodec(range);
      case TIMESTAMP -> new TimestampCodec(false, range);
      case TIMESTAMPTZ -> new TimestampCodec(true, range);
      case INTERVAL -> new IntervalCodec();
      case STRING -> toText(reading);
      case UUID -> new UuidCodec();
      case JSON -> new JsonCodec();
      case JSONB -> new JsonbCodec(limits);
      case BINARY -> new ByteaCodec();
    };
  }

  private static Codec toDouble(Reading reading) {
    PgType source = reading.source();
    if (reading.mode() == Mode.EXACT || source.scalarOid() == PgType.FLOAT8) {
      return new FloatCodec(Double.BYTES);
    }
    return source.scalarOid() == PgType.FLOAT4
        ? new RespellingCodec(
            real -> Double.toString(Float.parseFloat(real)), new FloatCodec(Double.BYTES))
        : RespellingCodec.before(ExactText.ofScalar(source), new NearestDoubleCodec());
  }

  private static Codec toDecimal(PgType source, ValueType type) {
    Codec decimal = new DecimalCodec(type.precision(), type.scale());
    return switch (source.scalarOid()) {
      case PgType.MONEY -> RespellingCodec.before(ExactText.ofScalar(source), decimal);
      case PgType.FLOAT4, PgType.FLOAT8 ->
          new RespellingCodec(
              number -> number.contains("e") ? new BigDecimal(number).toPlainString() : number,
              decimal);
      default -> decimal;
    };
  }

  private static Codec toText(Reading reading) {
    boolean exact = reading.mode() == Mode.EXACT;
    return !exact || reading.source().isPadded()
        ? new StringCodec(exact)
        : RespellingCodec.before(ExactText.ofScalar(reading.source()), new StringCodec(false));
  }

  /** Puts the cell for a value that has no near neighbour, and returns that it is not exact. */
  static boolean putUnfit(Cells cells) {
    cells.putNull();
    return false;
  }
}
