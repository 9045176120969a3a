package io.icemirror.core.apply;

/** The capability to notice that someone other than the applier has written to the target. */
public interface OutsideWrites {
  /**
   * Returns whether the state that the last claim gave may no longer hold. The applier asks all the
   * time, so the answer must cost the user nothing.
   */
  boolean mayHaveChanged();
}
