package io.icemirror.postgres.values;

import io.icemirror.core.model.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * How a source column's values become the cells of a field.
 *
 * @param keyId for a hashed column, what tells its key from other keys
 */
public record Reading(PgType source, Mode mode, @Nullable String keyId) {
  /** What a cell may differ in from its value. */
  public enum Mode {
    /** In nothing: the field is widened for a value that it cannot hold. */
    EXACT,
    /** The user chose the type. A value is rounded or clamped to it, and counted as unfit. */
    PINNED,
    /** The cell is the keyed hash of the value's exact text. */
    HASHED
  }

  /** Stands for any reading that {@link #isPlain}. */
  public static final Reading PLAIN = exact(PgType.of(0));

  /** Returns whether the field's type alone says how to read the stream's text. */
  public boolean isPlain(ValueType type) {
    return mode == Mode.EXACT
        && source.delimiter() == ','
        && !source.isMoney()
        && !source.isPadded()
        && !(source.scalarOid() == PgType.NUMERIC && type.kind() == ValueType.Kind.STRING);
  }

  public static Reading exact(PgType source) {
    return new Reading(source, Mode.EXACT, null);
  }

  public static Reading pinned(PgType source) {
    return new Reading(source, Mode.PINNED, null);
  }
}
