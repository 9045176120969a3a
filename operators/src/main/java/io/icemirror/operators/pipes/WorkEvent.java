package io.icemirror.operators.pipes;

import io.icemirror.files.load.Work;
import org.apache.flink.api.connector.source.SourceEvent;

/** What the enumerator and a reader tell each other, as JSON. */
sealed interface WorkEvent extends SourceEvent {
  /** Has a reader load the splits that it has just been assigned, as this {@link Work} says. */
  record Begin(String work) implements WorkEvent {}

  /** The reader is free again, with this {@link Work.Outcome}. */
  record Ended(String outcome) implements WorkEvent {}
}
