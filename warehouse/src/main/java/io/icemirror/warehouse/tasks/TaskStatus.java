package io.icemirror.warehouse.tasks;

import java.util.Map;

/**
 * What the job last said of the target's tasks.
 *
 * @param failing for each task whose last run failed, the rest of a sentence that names it
 */
public record TaskStatus(Map<String, String> failing) {
  public static final String PART = "tasks";

  public TaskStatus {
    failing = Map.copyOf(failing);
  }
}
