package io.icemirror.operators.pipes;

import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceSplit;

/** Work for a reader, as JSON, so that a mirror without pipes loads none of their classes. */
public record LoadSplit(String splitId, String work) implements SourceSplit {
  /** A result on its way back, as JSON. */
  record Finished(String result) implements SourceEvent {}

  /** An encoded report, which a reader is to pass on to the committer. */
  @SuppressWarnings("ArrayRecordComponent")
  record Forward(byte[] report) implements SourceEvent {}
}
