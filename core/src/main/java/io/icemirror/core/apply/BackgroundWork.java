package io.icemirror.core.apply;

import io.icemirror.core.log.Lake;
import io.icemirror.core.runtime.Loop;
import java.util.List;

/** The capability to do work of its own in the job, such as users' tasks. */
public interface BackgroundWork {
  /**
   * Starts the loops. The applier does so once its job leads the mirror, and closes them when the
   * job no longer does. They run also while apply is suspended.
   */
  List<Loop> start(Lake lake);
}
