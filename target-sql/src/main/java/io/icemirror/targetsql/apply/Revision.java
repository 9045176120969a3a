package io.icemirror.targetsql.apply;

import io.icemirror.core.model.LogState;
import io.icemirror.core.plan.TargetState;

/** One version of a target's position row. A write is fenced by the version that it expects. */
public record Revision(String logId, long epoch, long number) {
  public static Revision of(LogState log, TargetState state) {
    return new Revision(log.id(), state.epoch(), state.revision());
  }

  /** Returns the version that an apply leaves. */
  public Revision next() {
    return new Revision(logId, epoch, number + 1);
  }
}
