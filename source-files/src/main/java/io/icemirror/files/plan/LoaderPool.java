package io.icemirror.files.plan;

import io.icemirror.files.load.Work;
import io.icemirror.files.stage.StagedSplit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The planner's way to the loaders, which the job's {@code PipeEnumerator} implements. Its methods
 * never block.
 */
public interface LoaderPool {
  /** Returns how many loaders could take work now. */
  int idleLoaders();

  /** Gives files to an idle loader. Every work gets one outcome, also if its loader is lost. */
  void assign(Work work, List<StagedSplit> files);

  Work.@Nullable Outcome pollOutcome();
}
