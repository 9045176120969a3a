package io.icemirror.postgres.config;

import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.io.Serializable;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type that {@code types} gives a column for good.
 *
 * @param precision of a decimal; 0 for the digits that the column declares
 * @param list whether it was written with brackets
 */
public record Pin(Kind kind, int precision, int scale, boolean list) implements Serializable {
  public static final Pin TEXT = new Pin(Kind.STRING, 0, 0, false);

  private static final int MAX_DIGITS = 38;
  private static final Pattern FORM =
      Pattern.compile("([a-z][a-z0-9 ]*?) ?(?:\\( ?(\\d{1,4}) ?(?:, ?(\\d{1,4}) ?)?\\))? ?(\\[])?");

  /**
   * Reads a type in Postgres's spelling.
   *
   * @throws IllegalArgumentException with the cause and the remedy
   */
  public static Pin parse(String text) {
    Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "));
    if (!form.matches()) {
      throw unknown(text);
    }
    Kind kind = kind(form.group(1), text);
    boolean list = form.group(4) != null;
    if (form.group(2) == null) {
      return new Pin(kind, 0, 0, list);
    }
    if (kind != Kind.DECIMAL) {
      throw new IllegalArgumentException(
          "'%s' cannot have a length. Write %s.".formatted(text, form.group(1)));
    }
    int precision = Integer.parseInt(form.group(2));
    int scale = form.group(3) == null ? 0 : Integer.parseInt(form.group(3));
    if (precision < 1 || precision > MAX_DIGITS || scale > precision) {
      throw new IllegalArgumentException(
          "'%s' is no decimal of the target. Give 1 to 38 digits, and no more places than digits."
              .formatted(text));
    }
    return new Pin(kind, precision, scale, list);
  }

  private static Kind kind(String name, String text) {
    return switch (name) {
      case "text", "varchar", "character varying", "string" -> Kind.STRING;
      case "double", "double precision", "float8" -> Kind.DOUBLE;
      case "real", "float4" -> Kind.FLOAT;
      case "decimal", "numeric", "money" -> Kind.DECIMAL;
      case "boolean", "bool" -> Kind.BOOLEAN;
      case "smallint", "int2" -> Kind.SMALLINT;
      case "integer", "int", "int4" -> Kind.INT;
      case "bigint", "int8" -> Kind.LONG;
      case "date" -> Kind.DATE;
      case "time", "time without time zone" -> Kind.TIME;
      case "timestamp", "timestamp without time zone" -> Kind.TIMESTAMP;
      case "timestamptz", "timestamp with time zone" -> Kind.TIMESTAMPTZ;
      case "interval" -> Kind.INTERVAL;
      case "uuid" -> Kind.UUID;
      case "json" -> Kind.JSON;
      case "jsonb" -> Kind.JSONB;
      case "bytea" -> Kind.BINARY;
      default -> throw unknown(text);
    };
  }

  private static IllegalArgumentException unknown(String text) {
    return new IllegalArgumentException(
        ("'%s' is not known. Write text, double, 'decimal(p,s)' in quotes, or the column's own type,"
                + " such as date or 'integer[]'.")
            .formatted(text));
  }

  /** Returns the type as it was written, whatever the column. */
  public ValueType type() {
    return new ValueType(kind, precision, scale, list);
  }

  @Override
  public String toString() {
    return type().toString().replace("(0,0)", "").replace("string", "text");
  }
}
