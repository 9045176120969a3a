package io.icemirror.snowflake;

import io.icemirror.core.model.Json;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The DDL that follows an apply's commit, in two rounds. The first drops, and vacates every name
 * that something else is to take; the second fills those names. No round both vacates and fills a
 * name, so each can be repeated from its start until the position row says that it is done.
 */
record Contract(List<Step> vacate, List<Step> fill) {
  static final Contract NONE = new Contract(List.of(), List.of());

  private static final Logger LOG = LoggerFactory.getLogger(Contract.class);

  /**
   * A statement. RENAME COLUMN has no IF EXISTS, so such a step names the column that it needs.
   *
   * @param optional whether the apply goes on if Snowflake refuses the statement
   */
  record Step(String sql, @Nullable TableName table, @Nullable String column, boolean optional) {
    Step(String sql) {
      this(sql, null, null);
    }

    Step(String sql, @Nullable TableName table, @Nullable String column) {
      this(sql, table, column, false);
    }
  }

  /** A change of name. {@code parking} is a name that nothing else ever has. */
  record Move<N>(N from, N to, N parking) {
    /** Returns the name between the rounds, given all names that are given up and all new ones. */
    N between(Set<N> vacated, Set<N> filled) {
      if (!vacated.contains(to) && !filled.contains(from)) {
        return to;
      }
      return parking;
    }
  }

  static Contract parse(String json) {
    return json.isEmpty() ? NONE : Json.read(json, Contract.class);
  }

  String toJson() {
    return isEmpty() ? "" : Json.write(this);
  }

  boolean isEmpty() {
    return vacate.isEmpty() && fill.isEmpty();
  }

  /**
   * Runs both rounds.
   *
   * @param resumed whether an earlier session may have run some of the steps
   * @param recordRest stores what is left, and fails if another job has taken over
   */
  void finish(Link link, boolean resumed, Consumer<Contract> recordRest) {
    if (!vacate.isEmpty()) {
      run(link, vacate, resumed);
      recordRest.accept(new Contract(List.of(), fill));
    }
    if (!fill.isEmpty()) {
      run(link, fill, resumed);
      recordRest.accept(NONE);
    }
  }

  private static void run(Link link, List<Step> steps, boolean resumed) {
    for (Step step : steps) {
      if (!resumed
          || step.table() == null
          || link.columnsOf(step.table()).containsKey(step.column())) {
        run(link, step);
      }
    }
  }

  private static void run(Link link, Step step) {
    try {
      link.run(step.sql());
    } catch (MirrorException e) {
      if (!step.optional() || e.kind() == MirrorException.Kind.PASSING) {
        throw e;
      }
      LOG.warn("Going on without it: {}", e.getMessage());
    }
  }
}
