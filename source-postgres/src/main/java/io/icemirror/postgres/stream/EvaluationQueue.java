package io.icemirror.postgres.stream;

import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.expression.PostgresEvaluator;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the dispatcher, and has Postgres evaluate generated columns and row filters.
 *
 * <p>Messages pass straight through until a row needs evaluation. From then on they are queued,
 * across transactions, so that one query serves all of a table's rows. Anything that could change a
 * route ends that. The cutter meanwhile stays inside the first row's transaction, so it reports no
 * position that a queued row lies before.
 */
final class EvaluationQueue {
  /** A queued message; {@code row} is null unless it needs evaluation. */
  private record Entry(byte[] message, @Nullable PendingRow row) {}

  private static final long LONGEST_WAIT_MILLIS = 100;

  private final MessageDispatcher dispatcher;
  private final BlockCutter cutter;
  private final PostgresEvaluator evaluator;
  private final Clock clock;
  private final FailingEvaluations failures;
  private final SideWork sideWork;
  private final Queue<Entry> entries = new ArrayDeque<>();
  private final Map<Route, RouteBatch> batches = new IdentityHashMap<>();
  private long bytes;
  private long firstQueuedAt;
  private long passedLsn;
  private long xid;
  private boolean inTransaction;

  EvaluationQueue(
      MessageDispatcher dispatcher,
      BlockCutter cutter,
      PostgresEvaluator evaluator,
      FailingEvaluations failures,
      Clock clock,
      KeepAlive keepAlive) {
    this.clock = clock;
    this.failures = failures;
    this.dispatcher = dispatcher;
    this.cutter = cutter;
    this.evaluator = evaluator;
    this.sideWork = new SideWork("evaluate an expression", keepAlive);
  }

  void accept(byte[] message) throws SQLException, InterruptedException {
    switch (message[Messages.BODY]) {
      case 'I', 'U', 'D' -> {
        long relation = Messages.relationOf(message);
        if (dispatcher.isNotice(relation)) {
          drained().accept(message);
        } else {
          Route route = routeFor(relation);
          if (route != null) {
            row(route, message, List.of());
          }
        }
      }
      case 'B' -> {
        xid = Messages.xidOfBegin(message);
        inTransaction = true;
        pass(message);
      }
      case 'C' -> {
        inTransaction = false;
        pass(message);
      }
      case 'O', 'Y' -> pass(message);
      default -> drained().accept(message);
    }
  }

  /** Returns where a relation's rows go; null if they are passed over. */
  @Nullable Route routeFor(long relation) throws SQLException, InterruptedException {
    // Finding a route may place operations, which must follow the queued rows.
    return entries.isEmpty() || dispatcher.isRouted(relation)
        ? dispatcher.routeFor(relation)
        : drained().routeFor(relation);
  }

  /** Takes a row of a route. One with values outside its message does not wait. */
  void row(Route route, byte[] message, List<byte[]> outside)
      throws SQLException, InterruptedException {
    if (route.evaluationPlan() != null) {
      PendingRow row = new PendingRow(route, new RowMessage(message, outside), xid);
      batches.computeIfAbsent(route, each -> new RouteBatch(evaluator, each)).add(row);
      enqueue(new Entry(message, row));
      if (!outside.isEmpty()) {
        drain();
      }
    } else if (entries.isEmpty() || !outside.isEmpty()) {
      drained().row(message, outside);
    } else {
      enqueue(new Entry(message, null));
    }
  }

  private void pass(byte[] message) throws SQLException, InterruptedException {
    if (entries.isEmpty()) {
      dispatcher.accept(message);
    } else {
      enqueue(new Entry(message, null));
    }
  }

  private void enqueue(Entry entry) throws SQLException, InterruptedException {
    if (entries.isEmpty()) {
      firstQueuedAt = clock.millis();
    }
    entries.add(entry);
    bytes += entry.message().length;
    if (bytes >= Block.FULL_BYTES) {
      drain();
    }
  }

  /** Notes that the server has sent every transaction that committed before this LSN. */
  void passed(long lsn) {
    if (entries.isEmpty()) {
      cutter.passed(lsn);
    } else if (!inTransaction) {
      passedLsn = lsn;
    }
  }

  /** Returns whether the last message that came left a transaction open. */
  boolean inTransaction() {
    return inTransaction;
  }

  /** Hands on what has waited long enough for more rows to join it. */
  void drainIfDue() throws SQLException, InterruptedException {
    if (clock.millis() - firstQueuedAt >= LONGEST_WAIT_MILLIS) {
      drain();
    }
  }

  /** Returns the dispatcher, once it has had all that is queued. */
  MessageDispatcher drained() throws SQLException, InterruptedException {
    drain();
    return dispatcher;
  }

  /** Hands on all that is queued. */
  void drain() throws SQLException, InterruptedException {
    if (entries.isEmpty()) {
      return;
    }
    for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
      if (entry.row() == null) {
        dispatcher.accept(entry.message());
      } else {
        complete(entry.row());
      }
    }
    batches.clear();
    bytes = 0;
    cutter.passed(passedLsn);
    passedLsn = 0;
  }

  private void complete(PendingRow row) throws SQLException, InterruptedException {
    // An earlier row may have widened a column, or had the table refused.
    Route route = dispatcher.routeFor(row.route.relation().oid());
    if (route == null) {
      return;
    }
    while (!row.isSettled()) {
      RouteBatch batch = Objects.requireNonNull(batches.get(row.route));
      sideWork.await(
          () -> {
            batch.evaluateSome();
            return true;
          });
    }
    try {
      if (row.failure == null) {
        failures.succeeded(route.table().id());
        byte[] message = row.completed().orElse(null);
        if (message != null) {
          dispatcher.row(message, row.message.outside());
        }
      } else if (row.refuses) {
        dispatcher.refuse(route, row.failure);
      } else {
        failures.failed(route.table().id(), row.failure);
        dispatcher.giveUp(route, row.failure);
      }
    } catch (RowRewriter.UnreadableException e) {
      dispatcher.giveUp(route, Objects.requireNonNull(e.getMessage()));
    }
  }
}
