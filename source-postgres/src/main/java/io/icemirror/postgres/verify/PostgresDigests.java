package io.icemirror.postgres.verify;

import io.icemirror.core.model.ValueType;
import io.icemirror.targetsql.rows.Digests;
import java.util.function.UnaryOperator;

/** Postgres's spelling of a checksum's parts. */
final class PostgresDigests implements Digests {
  @Override
  public String md5(String text) {
    return "md5(convert_to(" + text + ", 'UTF8'))";
  }

  @Override
  public String number(String hexDigits) {
    return "('x' || " + hexDigits + ")::bit(60)::bigint";
  }

  @Override
  public String micros(String value, ValueType.Kind kind) {
    // The last years of Postgres's range would overflow a bigint.
    return "round(extract(epoch FROM " + value + ") * 1000000)";
  }

  @Override
  public String joined(String list, ValueType element, UnaryOperator<String> text) {
    return "CASE WHEN %s IS NOT NULL THEN array_to_string(%s, ',') END"
        .formatted(list, ValueSql.mapped(list, text));
  }
}
