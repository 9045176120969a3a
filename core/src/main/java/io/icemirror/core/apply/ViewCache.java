package io.icemirror.core.apply;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.plan.TargetAssessment;
import io.icemirror.core.plan.TargetState;
import io.icemirror.core.plan.ViewPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The views as the target has them, as far as that is known, so that only changes are written. */
final class ViewCache {
  private final boolean targetHasViews;
  private final Map<Integer, ViewPlan.Views> written = new HashMap<>();

  ViewCache(boolean targetHasViews) {
    this.targetHasViews = targetHasViews;
  }

  /** Returns the views that must be written to show the position. */
  ViewPlan changes(TargetAssessment assessment, long position) {
    List<ViewPlan.Views> wanted = targetHasViews ? assessment.views(position) : List.of();
    return new ViewPlan(
        position,
        wanted.stream().filter(views -> !views.equals(written.get(views.table()))).toList());
  }

  boolean knowsAll(ViewPlan plan) {
    return plan.tables().stream().allMatch(views -> written.containsKey(views.table()));
  }

  void noteWritten(ViewPlan plan, TargetState after) {
    plan.tables().forEach(views -> written.put(views.table(), views));
    written.keySet().retainAll(after.tables().keySet());
  }

  /** Forgets the views that a claim has not found. */
  void keepOnly(TargetState found) {
    written.keySet().retainAll(found.tables().keySet());
    written.keySet().removeAll(found.withoutViews());
  }

  /** A view that names a lost file fails, so it must not wait for its interval. */
  void forgetLostFiles(LogState log) {
    for (TableLog table : log.tables().values()) {
      ViewPlan.Views views = written.get(table.id());
      Set<LogFile> lost =
          table.losses().stream().map(Operation.Lost::file).collect(Collectors.toSet());
      if (views != null
          && !lost.isEmpty()
          && views.history().stream().map(Slice::file).anyMatch(lost::contains)) {
        forget(table.id());
      }
    }
  }

  void forget(int table) {
    written.remove(table);
  }

  void clear() {
    written.clear();
  }
}
