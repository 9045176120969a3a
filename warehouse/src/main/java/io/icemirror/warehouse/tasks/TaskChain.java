package io.icemirror.warehouse.tasks;

import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Deadline;
import io.icemirror.sql.catalog.SearchPath;
import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runs that a session is within: one task's, and those that started it with EXECUTE TASK. */
public final class TaskChain {
  /** The chain of a session that no task has started. */
  public static final TaskChain NONE = new TaskChain(List.of());

  private record Link(TableName task, Deadline limit) {}

  private final List<Link> links;

  private TaskChain(List<Link> links) {
    this.links = links;
  }

  public boolean isEmpty() {
    return links.isEmpty();
  }

  /**
   * Returns the chain with one more run. Tasks are compared by name, since a task that replaces
   * itself gets a new id.
   *
   * @throws SqlException if the task is in the chain already
   */
  TaskChain then(TableName task, Deadline limit) {
    List<Link> longer = Stream.concat(links.stream(), Stream.of(new Link(task, limit))).toList();
    if (links.stream().anyMatch(link -> SearchPath.sameName(link.task(), task))) {
      throw SqlError.INVALID_STATE.because(
          "Task %s cannot run itself (%s). Remove one EXECUTE TASK."
              .formatted(
                  task,
                  longer.stream()
                      .map(link -> link.task().toString())
                      .collect(Collectors.joining(" runs "))));
    }
    return new TaskChain(longer);
  }

  /** Tells whether any of the runs has passed its time limit, which ends those that it started. */
  boolean timedOut() {
    return links.stream().anyMatch(link -> link.limit().passed());
  }
}
