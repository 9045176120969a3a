package io.icemirror.core.apply;

import io.icemirror.core.control.Request;
import io.icemirror.core.control.Requests;
import io.icemirror.core.model.LogState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The position through which someone has asked for an apply, ahead of the interval. */
final class ApplyDemand {
  private final Set<String> seenRequests = new HashSet<>();
  private long seenMarker;
  private long through;

  /** Takes the log's markers and the commands' requests, and returns whether any is new. */
  boolean note(LogState log, List<Requests.Pending> requests) {
    boolean fresh = log.applyAskedAt() > seenMarker;
    seenMarker = log.applyAskedAt();
    raiseTo(seenMarker);
    seenRequests.retainAll(requests.stream().map(Requests.Pending::id).toList());
    for (Requests.Pending pending : requests) {
      if (pending.request() instanceof Request.Apply ask && seenRequests.add(pending.id())) {
        raiseTo(ask.position());
        fresh = true;
      }
    }
    return fresh;
  }

  void raiseTo(long position) {
    through = Math.max(through, position);
  }

  boolean reachesPast(long applied) {
    return through > applied;
  }
}
