package io.icemirror.files.plan;

import io.icemirror.core.commit.Report;
import io.icemirror.files.load.Work;

/** The planner's way to the loaders and to the committer. Its methods never block. */
public interface LoaderPool {
  /** Returns how many loaders there are. Each takes one work at a time. */
  int loaders();

  /** Returns a number that changes whenever loaders are lost, and their work with them. */
  long generation();

  void assign(Work work);

  void propose(Report.Proposal proposal);
}
