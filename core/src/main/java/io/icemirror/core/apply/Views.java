package io.icemirror.core.apply;

/** The capability to show {@code $live} and {@code $changes}. Other targets get no view plans. */
public interface Views {
  /** Returns whether views may open files that were logged after the state they were made from. */
  default boolean readsAhead() {
    return false;
  }
}
