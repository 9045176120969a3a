package io.icemirror.files.plan;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.load.Loader;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.stage.StageFiles;
import io.icemirror.files.store.DefinitionStore;
import io.icemirror.files.store.Inbox;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.PipeTable;
import io.icemirror.sql.tables.LoadHistoryTable;
import io.icemirror.sql.tables.TableCatalog;
import io.icemirror.sql.tables.TargetNaming;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pipes of one epoch. One thread calls {@link #round} again and again. */
public final class PipePlanner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PipePlanner.class);
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);
  private static final Duration TROUBLE_INTERVAL = Duration.ofSeconds(5);
  private static final Duration PRUNE_INTERVAL = Duration.ofDays(1);

  /** While the committer takes nothing, results wait here rather than pile up as proposals. */
  private static final int MOST_UNCONFIRMED = 16;

  private final Lake lake;
  private final PipesConfig config;
  private final Names names;
  private final DefinitionStore store;
  private final Inbox inbox;
  private final TableAccess tables;
  private final Shapes shapes;
  private final Proposer proposer;
  private final LoadDispatcher dispatcher;
  private final Map<String, ActivePipe> lanes = new LinkedHashMap<>();
  private final Map<String, Inbox.Order> orders = new HashMap<>();
  private final Map<Work.Result, ResolvedPipe> finished = new LinkedHashMap<>();
  private final Set<ActivePipe> uninspected = new HashSet<>();
  private Definitions definitions = Definitions.NONE;
  private Map<Integer, String> troubled = Map.of();
  private long lastProposal;
  private long nextTroubleCheck;
  private long nextSweep;
  private long nextPrune;

  public PipePlanner(
      Lake lake,
      PipesConfig config,
      TargetNaming target,
      TableCatalog catalog,
      LogState start,
      LoaderPool pool) {
    this.lake = lake;
    this.config = config;
    names = new Names(target.defaultSchema());
    store = new DefinitionStore(lake);
    inbox = new Inbox(lake);
    tables = new TableAccess(lake, catalog);
    shapes = new Shapes(start);
    proposer =
        new Proposer(
            lake,
            config,
            start,
            shapes,
            PipeTable.of(LoadHistoryTable.describe(target)),
            pool::propose);
    dispatcher =
        new LoadDispatcher(
            pool,
            tables,
            shapes,
            target.defaultSchema(),
            start.epoch(),
            Math.max(
                lake.config().pollInterval().toMillis(),
                Loader.settleMillis(config, lake.config()) / 2));
  }

  public LoadHistory history() {
    return proposer.history();
  }

  /** Takes a loader's result. */
  public void finish(Work.Result result, long now) {
    dispatcher.finish(result, now).ifPresent(done -> finished.put(result, done.pipe()));
  }

  /**
   * Does what is due. After an exception it may be called again.
   *
   * @param notified how far the error webhook has come
   */
  public void round(LogState state, long notified, long now) {
    for (LoadRecord record : proposer.confirm(state.ledger(), now)) {
      Optional.ofNullable(lanes.get(record.pipe()))
          .ifPresent(lane -> lane.backlog().release(record.file().path()));
    }
    proposer.publish();
    long settle = Loader.settleMillis(config, lake.config());
    lanes.values().forEach(lane -> lane.gather(history(), settle, now));
    List<String> keys = inbox.keys();
    // Definitions are read last, so that a statement holds for every file that came after it.
    define(store.read());
    takeOrders(keys, now);
    inspect(now);
    dispatcher.dispatch(
        List.copyOf(lanes.values()), definitions, proposer.newest().sequence() + 1, now);
    if (now - lastProposal >= lake.config().batchInterval().toMillis() / 4
        && proposer.unconfirmed() < MOST_UNCONFIRMED) {
      propose(notified, now);
    }
    if (now >= nextSweep) {
      nextSweep = now + SWEEP_INTERVAL.toMillis();
      proposer.sweep(now);
    }
  }

  public List<PipeStatus> statuses() {
    return lanes.entrySet().stream()
        .map(
            lane ->
                lane.getValue().status(history().totals(lane.getKey()), trouble(lane.getValue())))
        .toList();
  }

  @Override
  public void close() {
    lanes.values().forEach(ActivePipe::close);
  }

  private void define(Definitions newest) {
    if (newest.equals(definitions)) {
      return;
    }
    Map<String, ActivePipe> before = new HashMap<>(lanes);
    for (Pipe pipe : newest.pipes()) {
      before.remove(pipe.id());
      ActivePipe lane = lanes.computeIfAbsent(pipe.id(), id -> new ActivePipe(pipe));
      lane.define(pipe, newest, names, resolved -> new StageLister(resolved, lake, config));
      if (!definitions.pipes().contains(pipe) && !logged(lane)) {
        uninspected.add(lane);
      }
    }
    before.values().forEach(ActivePipe::close);
    lanes.keySet().removeAll(before.keySet());
    uninspected.retainAll(lanes.values());
    definitions = newest;
  }

  private boolean logged(ActivePipe lane) {
    ResolvedPipe pipe = lane.resolved();
    return pipe == null || pipe.pipe().iceberg() || shapes.find(pipe.copy().table()).isPresent();
  }

  private void takeOrders(List<String> keys, long now) {
    for (String key : keys) {
      Inbox.Order order = orders.containsKey(key) ? orders.get(key) : inbox.read(key).orElse(null);
      ActivePipe lane = order == null ? null : lanes.get(order.pipe());
      if (order != null && lane != null && orders.putIfAbsent(key, order) == null) {
        for (String path : order.paths()) {
          if (history().admits(order.pipe(), path, null, now)
              || history()
                  .latest(order.pipe(), path)
                  .map(LoadRecord::number)
                  .equals(Optional.ofNullable(order.retries().get(path)))) {
            lane.backlog().add(new Work.Item(path, order.time(), true), 0, now);
          }
        }
      }
      if (order == null
          || lane == null
          || order.paths().stream().noneMatch(lane.backlog()::holds)) {
        inbox.remove(key);
        orders.remove(key);
      }
    }
  }

  /**
   * Looks at tables that no file is waiting for: new ones, and those that something is wrong with.
   */
  private void inspect(long now) {
    if (now >= nextTroubleCheck) {
      nextTroubleCheck = now + TROUBLE_INTERVAL.toMillis();
      troubled =
          lake.status()
              .read(ApplyStatus.PART, ApplyStatus.class)
              .map(ApplyStatus::troubled)
              .orElse(Map.of());
      lanes.values().stream()
          .filter(
              lane ->
                  lane.mayTry(now)
                      && (lane.stalled() ? lane.backlog().size() == 0 : trouble(lane).isPresent()))
          .forEach(uninspected::add);
      if (shapes
          .find(ObjectName.of(LoadHistoryTable.NAME))
          .filter(table -> troubled.containsKey(table.id()))
          .isPresent()) {
        tendHistory(now);
      }
    }
    for (ActivePipe lane : uninspected) {
      ResolvedPipe pipe = lane.resolved();
      if (pipe != null && dispatcher.inspect(lane, pipe, now).isPresent()) {
        lane.recover();
      }
    }
    uninspected.clear();
  }

  private Optional<String> trouble(ActivePipe lane) {
    ResolvedPipe pipe = lane.resolved();
    if (pipe == null) {
      return Optional.empty();
    }
    return pipe.pipe().iceberg()
        ? proposer.publishError(pipe.copy().table())
        : shapes.find(pipe.copy().table()).map(table -> troubled.get(table.id()));
  }

  private void propose(long notified, long now) {
    // The work of a dropped pipe must not land: its replacement may be loading the same files.
    finished.values().removeIf(pipe -> !lanes.containsKey(pipe.pipe().id()));
    Map<String, ResolvedPipe> pipes = new HashMap<>();
    finished.values().forEach(pipe -> pipes.put(pipe.pipe().id(), pipe));
    proposer.propose(
        List.copyOf(finished.keySet()),
        pipes,
        notified,
        new HistoryRetention(definitions, this::list, now),
        now);
    if (!finished.isEmpty()) {
      lastProposal = now;
      finished.clear();
      if (now >= nextPrune) {
        tendHistory(now);
      }
    }
  }

  private void tendHistory(long now) {
    nextPrune = now + PRUNE_INTERVAL.toMillis();
    try {
      tables.tendHistory();
    } catch (MirrorException e) {
      LOG.warn("Cannot tend icemirror.copy_history: {}", e.getMessage());
    }
  }

  private List<StagedFile> list(Pipe pipe) {
    ResolvedPipe resolved = ResolvedPipe.of(pipe, definitions, names);
    try (StageFiles stage = StageFiles.of(resolved.url(), config, lake.config())) {
      return stage.list(resolved.copy().prefix());
    }
  }
}
