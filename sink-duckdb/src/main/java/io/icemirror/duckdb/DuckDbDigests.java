package io.icemirror.duckdb;

import io.icemirror.core.model.ValueType;
import io.icemirror.targetsql.rows.Digests;
import java.util.function.UnaryOperator;

/** DuckDB's spelling of a checksum's parts. */
public final class DuckDbDigests implements Digests {
  @Override
  public String number(String hexDigits) {
    return "CAST('0x' || " + hexDigits + " AS BIGINT)";
  }

  @Override
  public String micros(String value, ValueType.Kind kind) {
    return "epoch_us(" + value + ")";
  }

  /** A stretch of a column that has only zeros is stored as one constant. */
  @Override
  public boolean keepsSignOfZero() {
    return false;
  }

  @Override
  public String joined(String list, ValueType element, UnaryOperator<String> text) {
    return ("CASE WHEN %s IS NOT NULL"
            + " THEN COALESCE(array_to_string(list_transform(%1$s, lambda e: %s), ','), '') END")
        .formatted(list, text.apply("e"));
  }
}
