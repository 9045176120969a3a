package io.icemirror.postgres.schema;

import io.icemirror.core.model.Comments;
import io.icemirror.postgres.catalog.SourceComments;
import java.util.HashMap;
import java.util.Map;

/** Puts a source table's comments on the columns that are mirrored, and leaves out the rest. */
public final class MirroredComments {
  private MirroredComments() {}

  public static Comments of(Tracked table, SourceComments source) {
    Map<Integer, Integer> slots = new HashMap<>();
    table.shape().columns().forEach(column -> slots.put(column.id(), column.slot()));
    Map<Integer, String> bySlot = new HashMap<>();
    source
        .byNumber()
        .forEach(
            (number, text) -> {
              Integer slot = slots.get(table.origin().fieldOf(number));
              if (slot != null) {
                bySlot.put(slot, text);
              }
            });
    return new Comments(source.byNumber().get(SourceComments.TABLE), bySlot);
  }
}
