package io.icemirror.core.model;

import java.util.Locale;

/**
 * The type of a column in the log.
 *
 * @param precision the digits of a decimal, else 0
 * @param list whether the column holds one-dimensional lists of such values
 */
public record ValueType(Kind kind, int precision, int scale, boolean list) {
  /** SMALLINT is stored as an int; INTERVAL, UUID, JSON and JSONB are stored as strings. */
  public enum Kind {
    BOOLEAN,
    SMALLINT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    STRING,
    UUID,
    JSON,
    JSONB,
    BINARY,
    INTERVAL
  }

  public static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0, false);
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, precision, scale, false);
  }

  public ValueType asList() {
    return new ValueType(kind, precision, scale, true);
  }

  public ValueType element() {
    return new ValueType(kind, precision, scale, false);
  }

  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return name
        + (kind == Kind.DECIMAL ? "(" + precision + "," + scale + ")" : "")
        + (list ? "[]" : "");
  }
}
