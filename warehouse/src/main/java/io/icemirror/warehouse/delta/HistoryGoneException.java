package io.icemirror.warehouse.delta;

import io.icemirror.core.model.MirrorException;

/** The rows that a difference needs are not kept. The message completes a sentence. */
public final class HistoryGoneException extends MirrorException {
  private static final long serialVersionUID = 1L;

  public HistoryGoneException(String reason) {
    super(Kind.NEEDS_ACTION, reason);
  }
}
