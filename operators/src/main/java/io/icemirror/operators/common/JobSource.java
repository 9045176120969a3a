package io.icemirror.operators.common;

import io.icemirror.core.commit.CommitSource;
import io.icemirror.core.commit.Report;
import io.icemirror.core.log.Lake;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** All that the job graph needs of one source of rows. */
public interface JobSource extends Serializable {
  /**
   * Adds the source's vertices, whose ids are part of the savepoint format.
   *
   * @return the streams of encoded {@link Report}s for the committer. A source that returns none
   *     has no edge to the committer, so the two restart apart
   */
  List<DataStream<byte[]>> addTo(StreamExecutionEnvironment env, String run);

  /** Returns the source's part in each commit. It is called in the committer's task. */
  CommitSource open(Lake lake, String run);
}
