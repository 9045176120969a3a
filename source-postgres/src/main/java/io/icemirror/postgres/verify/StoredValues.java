package io.icemirror.postgres.verify;

import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Says in SQL what the log holds for a source value: the value itself, unless it is unfit. */
record StoredValues(TargetLimits limits) {
  /** The escapes that are not half of a surrogate pair, and then one that is. */
  private static final String WHOLE_ESCAPES = "\\\\(u[dD][89abAB]..\\\\u[dD][c-fC-F]..|[^u])";

  private static final String HALF_PAIR = "\\\\u[dD][89a-fA-F]";

  /** Returns an array of what becomes of each element. Elements of a row type stay whole. */
  static String mapped(String array, UnaryOperator<String> element) {
    return "ARRAY(SELECT %s FROM (SELECT unnest(%s) AS e) u)"
        .formatted(element.apply("u.e"), array);
  }

  String of(String value, ValueType type) {
    if (type.list()) {
      return when(
          "(cardinality(%s) = 0 OR array_ndims(%1$s) = 1 AND array_lower(%1$s, 1) = 1) AND %s"
              .formatted(value, fits(text(value))),
          mapped(value, element -> of(element, type.element())));
    }
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INT, LONG, FLOAT, DOUBLE, UUID -> value;
      case DECIMAL -> {
        String rounded = "round(%s, %s)".formatted(value, type.scale());
        yield when("abs(%s) < 1e%s".formatted(rounded, type.precision() - type.scale()), rounded);
      }
      case DATE -> within(value, "date '0001-01-01'", "date '9999-12-31'");
      case TIME -> within(value, "time '00:00'", "time '23:59:59.999999'");
      case TIMESTAMP ->
          within(value, "timestamp '0001-01-01'", "timestamp '9999-12-31 23:59:59.999999'");
      case TIMESTAMPTZ ->
          within(
              value,
              "timestamptz '0001-01-01 00:00Z'",
              "timestamptz '9999-12-31 23:59:59.999999Z'");
      case STRING, INTERVAL, JSONB -> when(fits(text(value)), text(value));
      case JSON ->
          when(
              "%s AND regexp_replace(%s, '%s', '', 'g') !~ '%s'"
                  .formatted(fits(text(value)), text(value), WHOLE_ESCAPES, HALF_PAIR),
              text(value));
      case BINARY ->
          when("octet_length(%s) <= %s".formatted(value, limits.maxBinaryBytes()), value);
    };
  }

  private String fits(String text) {
    return limits.maxTextBytes() == Integer.MAX_VALUE
        ? "TRUE"
        : "octet_length(convert_to(%s, 'UTF8')) <= %s".formatted(text, limits.maxTextBytes());
  }

  /** Unlike a cast, concat gives what the type's output function prints. */
  private static String text(String value) {
    return when(value + " IS DISTINCT FROM NULL", "concat(" + value + ") COLLATE \"C\"");
  }

  private static String within(String value, String lowest, String highest) {
    return "(CASE WHEN %s < %s THEN %2$s WHEN %1$s > %s THEN %3$s ELSE %1$s END)"
        .formatted(value, lowest, highest);
  }

  private static String when(String condition, String value) {
    return "(CASE WHEN " + condition + " THEN " + value + " END)";
  }
}
