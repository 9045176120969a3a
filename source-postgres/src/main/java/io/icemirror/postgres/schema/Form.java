package io.icemirror.postgres.schema;

import io.icemirror.postgres.values.Extent;
import io.icemirror.postgres.values.Extent.Mark;
import io.icemirror.postgres.values.PgType;
import io.icemirror.postgres.values.Reading;
import io.icemirror.postgres.values.Reading.Mode;
import org.jspecify.annotations.Nullable;

/**
 * By what rules a field's values were made, and what they have needed.
 *
 * @param target what the target could hold; empty for a field of format 1
 * @param inexact whether the field is of format 1, and its table has unfit values
 */
public record Form(
    Mode mode, @Nullable String keyId, String target, Extent extent, boolean inexact) {
  /** In format 1 every column was rounded or clamped to its type, as a pinned one is. */
  static Form ofFormat1(boolean inexact) {
    return new Form(Mode.PINNED, null, "", Extent.of(Mark.UNMEASURED), inexact);
  }

  boolean isOfFormat1() {
    return target.isEmpty();
  }

  Form with(Extent other) {
    return new Form(mode, keyId, target, other, inexact);
  }

  Reading reading(PgType source) {
    return new Reading(source, mode, keyId);
  }
}
