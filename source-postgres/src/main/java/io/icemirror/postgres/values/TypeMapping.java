package io.icemirror.postgres.values;

import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Chooses the type that a Postgres column has in the log. */
public final class TypeMapping {
  private static final ValueType TEXT = ValueType.of(Kind.STRING);
  private static final int MAX_DIGITS = 38;
  private static final int FIRST_SCALE = 9;
  private static final int MONEY_DIGITS = 19;
  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.SMALLINT, Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE, Kind.DECIMAL);

  private TypeMapping() {}

  /** Returns the type of a column that has no values yet. */
  public static ValueType first(PgType source, TargetLimits limits) {
    Kind kind = kind(source.scalarOid());
    ValueType scalar;
    if (source.isMoney()) {
      scalar = ValueType.decimal(MONEY_DIGITS, source.moneyScale());
    } else if (kind == Kind.DECIMAL) {
      scalar =
          isElastic(source, limits)
              ? ValueType.decimal(MAX_DIGITS, Math.min(FIRST_SCALE, declared(source).scale()))
              : declared(source);
    } else {
      scalar = kind == Kind.INTERVAL && !limits.wideTimes() ? TEXT : ValueType.of(kind);
    }
    return source.isArray() ? scalar.asList() : scalar;
  }

  /** Returns the type nearest to a column's present one that holds values of this extent. */
  public static ValueType holding(
      PgType source, ValueType present, Extent extent, TargetLimits limits) {
    if (extent.needsText()) {
      return TEXT;
    }
    if (present.kind() != Kind.DECIMAL || !isElastic(source, limits)) {
      return present;
    }
    int mostScale = Math.min(limits.maxScale(), MAX_DIGITS - extent.digits());
    if (extent.scale() > mostScale) {
      return TEXT;
    }
    int scale = Math.max(extent.scale(), Math.min(mostScale, present.scale()));
    return new ValueType(Kind.DECIMAL, MAX_DIGITS, scale, present.list());
  }

  /**
   * Returns the type that a user asks for; empty if it does not suit the column. That of an array's
   * elements may be given with or without brackets, but {@code text} is always the whole value's.
   *
   * @param asked a decimal without digits stands for the column's own
   */
  public static Optional<ValueType> pinned(PgType source, ValueType asked, TargetLimits limits) {
    Kind own = kind(source.scalarOid());
    if (asked.list() && !source.isArray() || asked.scale() > limits.maxScale()) {
      return Optional.empty();
    }
    if (asked.kind() == Kind.STRING) {
      return Optional.of(asked);
    }
    if (NUMBERS.contains(own) && (asked.kind() == Kind.DOUBLE || asked.precision() > 0)) {
      return Optional.of(source.isArray() ? asked.asList() : asked);
    }
    return asked.kind() == own ? Optional.of(first(source, limits)) : Optional.empty();
  }

  /** Returns whether a numeric may hold more digits than a decimal, so that its values decide. */
  public static boolean isElastic(PgType source, TargetLimits limits) {
    return source.scalarOid() == PgType.NUMERIC
        && (declared(source).precision() > MAX_DIGITS
            || declared(source).scale() > limits.maxScale());
  }

  /** Returns the kind that a type's own values have, whatever its modifier. */
  static Kind kind(int oid) {
    return switch (oid) {
      case PgType.BOOL -> Kind.BOOLEAN;
      case PgType.INT2 -> Kind.SMALLINT;
      case PgType.INT4 -> Kind.INT;
      case PgType.INT8 -> Kind.LONG;
      case PgType.FLOAT4 -> Kind.FLOAT;
      case PgType.FLOAT8 -> Kind.DOUBLE;
      case PgType.NUMERIC, PgType.MONEY -> Kind.DECIMAL;
      case PgType.DATE -> Kind.DATE;
      case PgType.TIME -> Kind.TIME;
      case PgType.TIMESTAMP -> Kind.TIMESTAMP;
      case PgType.TIMESTAMPTZ -> Kind.TIMESTAMPTZ;
      case PgType.INTERVAL -> Kind.INTERVAL;
      case PgType.UUID -> Kind.UUID;
      case PgType.JSON -> Kind.JSON;
      case PgType.JSONB -> Kind.JSONB;
      case PgType.BYTEA -> Kind.BINARY;
      default -> Kind.STRING;
    };
  }

  /** Returns the decimal that would hold every value of a numeric, however long it is. */
  private static ValueType declared(PgType numeric) {
    int typmod = numeric.typmod();
    if (typmod < 4) {
      return ValueType.decimal(Integer.MAX_VALUE, Integer.MAX_VALUE);
    }
    int declaredPrecision = (typmod - 4) >>> 16;
    // The scale is a signed number of 11 bits. It may be negative, or exceed the precision.
    int declaredScale = ((typmod - 4) << 21) >> 21;
    int scale = Math.max(declaredScale, 0);
    return ValueType.decimal(Math.max(declaredPrecision - declaredScale, 0) + scale, scale);
  }
}
