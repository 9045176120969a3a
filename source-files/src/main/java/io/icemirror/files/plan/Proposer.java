package io.icemirror.files.plan;

import io.icemirror.core.commit.Report;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.model.Ledger;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.store.Segments;
import io.icemirror.files.table.IcebergTables;
import io.icemirror.files.table.PipeTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns results into versions of the ledger, and follows each until the log has it. */
final class Proposer {
  private static final Logger LOG = LoggerFactory.getLogger(Proposer.class);

  private final Lake lake;
  private final PipesConfig config;
  private final Shapes shapes;
  private final PipeTable historyTable;
  private final Consumer<Report.Proposal> committer;
  private final LogState start;
  private final Segments segments;
  private final LoadHistory history = new LoadHistory();
  private final Deque<Sent> sent = new ArrayDeque<>();
  private final Set<String> published = new HashSet<>();
  private final Map<ObjectName, String> publishErrors = new HashMap<>();
  private Ledger committed;
  private long lastNumber;
  private long lastSend;

  private record Sent(Ledger ledger, List<LoadRecord> records, Report.Proposal proposal) {}

  /** What a version of the ledger owes an Iceberg table. */
  record Unpublished(long sequence, IcebergTables.Append append) {}

  Proposer(
      Lake lake,
      PipesConfig config,
      LogState start,
      Shapes shapes,
      PipeTable historyTable,
      Consumer<Report.Proposal> committer) {
    this.lake = lake;
    this.config = config;
    this.start = start;
    this.shapes = shapes;
    this.historyTable = historyTable;
    this.committer = committer;
    segments = new Segments(lake);
    committed = start.ledger();
    history.addAll(segments.read(committed.segments()));
    lastNumber = history.lastNumber();
  }

  LoadHistory history() {
    return history;
  }

  /** Returns the newest version, logged or not. */
  Ledger newest() {
    return sent.isEmpty() ? committed : sent.getLast().ledger();
  }

  int unconfirmed() {
    return sent.size();
  }

  Optional<String> publishError(ObjectName table) {
    return Optional.ofNullable(publishErrors.get(table));
  }

  /** Returns the records that the log has newly taken, and sends again what it is slow to take. */
  List<LoadRecord> confirm(Ledger logged, long now) {
    List<LoadRecord> records = new ArrayList<>();
    while (!sent.isEmpty() && sent.getFirst().ledger().sequence() <= logged.sequence()) {
      records.addAll(sent.removeFirst().records());
    }
    committed = logged;
    history.addAll(records);
    if (!sent.isEmpty() && now - lastSend > 3 * lake.config().batchInterval().toMillis()) {
      lastSend = now;
      sent.forEach(one -> committer.accept(one.proposal()));
    }
    return records;
  }

  /** Proposes the results, if there is anything new. After an exception it may be called again. */
  void propose(
      List<Work.Result> results,
      Map<String, ResolvedPipe> pipes,
      long notified,
      Predicate<LoadRecord> keep,
      long now) {
    Ledger base = newest();
    List<String> unpublished = new ArrayList<>(base.unpublished());
    unpublished.removeAll(published);
    if (results.isEmpty()
        && shapes.due().isEmpty()
        && unpublished.equals(base.unpublished())
        && notified <= base.notified()) {
      return;
    }
    long sequence = base.sequence() + 1;
    List<LoadRecord> records = new ArrayList<>();
    List<Operation> rows = new ArrayList<>();
    Map<String, IcebergTables.Append> appends = new HashMap<>();
    for (Work.Result result : results) {
      result
          .records()
          .forEach(record -> records.add(record.numbered(lastNumber + records.size() + 1, now)));
      result.logFiles().forEach(file -> rows.add(new Operation.Changed(result.logTable(), file)));
      if (result.append() != null) {
        appends.merge(
            result.append().uuid(),
            result.append(),
            (one, other) ->
                new IcebergTables.Append(
                    one.table(),
                    one.uuid(),
                    Stream.concat(one.files().stream(), other.files().stream()).toList()));
      }
    }
    appends
        .values()
        .forEach(append -> unpublished.add(segments.write(new Unpublished(sequence, append))));
    if (!records.isEmpty()) {
      Shapes.Logged table = shapes.fit(historyTable);
      HistoryRows.write(
              new Destination(lake, start.epoch(), table.id(), 0, table.shape()),
              historyTable,
              start.mirror(),
              sequence,
              records,
              pipes)
          .forEach(file -> rows.add(new Operation.Changed(table.id(), file)));
    }
    List<LoadRecord> dropped = new ArrayList<>();
    List<Ledger.Segment> longer =
        segments.append(
            base.segments(), records, record -> keep.test(record) || !dropped.add(record));
    // Without a webhook nobody is owed word, now or when one is set later.
    Ledger ledger =
        new Ledger(
            sequence,
            longer,
            unpublished,
            config.errorWebhook() == null
                ? lastNumber + records.size()
                : Math.max(notified, base.notified()));
    List<Operation> operations = new ArrayList<>(shapes.due());
    operations.addAll(rows);
    operations.add(new Operation.Loaded(ledger, config.applyAtOnce() && !records.isEmpty()));
    shapes.due().clear();
    dropped.forEach(history::forget);
    lastNumber += records.size();
    lastSend = sent.isEmpty() ? now : lastSend;
    sent.add(new Sent(ledger, records, new Report.Proposal(start.epoch(), operations)));
    committer.accept(sent.getLast().proposal());
  }

  /**
   * Brings Iceberg tables up to the log. A table that fails keeps only its own later files waiting.
   */
  void publish() {
    published.retainAll(committed.unpublished());
    publishErrors.clear();
    for (String path : committed.unpublished()) {
      Unpublished owed =
          published.contains(path)
              ? null
              : lake.store().read(path, Unpublished.class).orElseThrow();
      if (owed != null && !publishErrors.containsKey(owed.append().table())) {
        try {
          new IcebergTables(lake).publish(owed.append(), start.id(), owed.sequence());
          published.add(path);
        } catch (RuntimeException e) {
          LOG.debug("Cannot add files to {}", owed.append().table(), e);
          publishErrors.put(
              owed.append().table(),
              "Cannot add files to the Iceberg table: " + MirrorException.describe(e));
        }
      }
    }
  }

  void sweep(long now) {
    segments.sweep(
        Stream.concat(Stream.of(committed), sent.stream().map(Sent::ledger)).toList(), now);
  }
}
