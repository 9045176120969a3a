package io.icemirror.sql.session;

import io.icemirror.core.apply.BackgroundWork;
import java.util.List;

/** The capability of a target to run users' tasks in the job. */
public interface TaskHost {
  /** Returns the target's background work, in which tasks can use the providers' statements too. */
  BackgroundWork backgroundWork(List<StatementProvider> providers);
}
