package io.icemirror.snowflake.apply;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.core.storage.Json;
import io.icemirror.snowflake.connect.SnowflakeConnection;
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
record ContractPhase(List<Step> vacate, List<Step> fill) {
  static final ContractPhase NONE = new ContractPhase(List.of(), List.of());

  private static final Logger LOG = LoggerFactory.getLogger(ContractPhase.class);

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

  static ContractPhase parse(String json) {
    return json.isEmpty() ? NONE : Json.read(json, ContractPhase.class);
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
  void finish(SnowflakeConnection connection, boolean resumed, Consumer<ContractPhase> recordRest) {
    if (!vacate.isEmpty()) {
      run(connection, vacate, resumed);
      recordRest.accept(new ContractPhase(List.of(), fill));
    }
    if (!fill.isEmpty()) {
      run(connection, fill, resumed);
      recordRest.accept(NONE);
    }
  }

  private static void run(SnowflakeConnection connection, List<Step> steps, boolean resumed) {
    for (Step step : steps) {
      if (!resumed
          || step.table() == null
          || connection.columnsOf(step.table()).containsKey(step.column())) {
        run(connection, step);
      }
    }
  }

  private static void run(SnowflakeConnection connection, Step step) {
    try {
      connection.execute(step.sql());
    } catch (MirrorException e) {
      if (!step.optional() || e.kind() == MirrorException.Kind.PASSING) {
        throw e;
      }
      LOG.warn("Going on without it: {}", e.getMessage());
    }
  }
}
