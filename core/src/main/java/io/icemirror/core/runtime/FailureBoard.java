package io.icemirror.core.runtime;

/** Where a {@link Loop} says that it is failing, for {@code status} and the gauges. */
public interface FailureBoard {
  void writeFailure(String loop, String error);

  void clearFailure(String loop);
}
