package io.icemirror.files;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Backoff;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.plan.LoaderPool;
import io.icemirror.files.plan.PipePlanner;
import io.icemirror.files.rest.ErrorNotifier;
import io.icemirror.files.rest.RestServer;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.sql.tables.TableCatalog;
import io.icemirror.sql.tables.TargetNaming;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that pipes do in the job besides loading. It acts only while its own run holds the log's
 * epoch.
 */
public final class PipeService {
  private static final Logger LOG = LoggerFactory.getLogger(PipeService.class);
  private static final Duration BIND_INTERVAL = Duration.ofSeconds(2);

  private final String mirror;
  private final String run;
  private final Lake lake;
  private final PipesConfig config;
  private final TargetNaming target;
  private final TableCatalog tables;
  private final LoaderPool pool;
  private final BlockingQueue<Work.Result> results = new LinkedBlockingQueue<>();
  private volatile PipeStatus.All status = new PipeStatus.All(List.of(), null);
  private volatile LoadHistory history = new LoadHistory();
  private @Nullable PipePlanner planner;
  private @Nullable ErrorNotifier notifier;
  private @Nullable RestServer server;
  private @Nullable String serverError;
  private boolean statusWritten;
  private long nextBind;
  private long epoch;

  public PipeService(
      String mirror,
      String run,
      Lake lake,
      PipesConfig config,
      TargetNaming target,
      TableCatalog tables,
      LoaderPool pool) {
    this.mirror = mirror;
    this.run = run;
    this.lake = lake;
    this.config = config;
    this.target = target;
    this.tables = tables;
    this.pool = pool;
  }

  /** Takes a loader's result, from any thread. */
  public void finish(Work.Result result) {
    results.add(result);
  }

  public List<PipeStatus> statuses() {
    return status.pipes();
  }

  /**
   * Works until interrupted. Failures are reported and tried again: they must not stop the mirror.
   */
  public void run() throws InterruptedException {
    Backoff backoff = new Backoff(Duration.ofSeconds(10));
    try {
      while (true) {
        Work.Result result =
            results.poll(lake.config().pollInterval().toMillis(), TimeUnit.MILLISECONDS);
        try {
          for (; result != null; result = results.poll()) {
            if (planner != null) {
              planner.finish(result, System.currentTimeMillis());
            }
          }
          round();
          backoff.reset();
        } catch (RuntimeException e) {
          if (Thread.interrupted()) {
            throw new InterruptedException();
          }
          LOG.warn(
              "Pipes will try again: {}",
              MirrorException.describe(e),
              e instanceof MirrorException ? null : e);
          reportQuietly(new PipeStatus.All(status.pipes(), MirrorException.describe(e)));
          backoff.pause(lake.clock());
        }
      }
    } finally {
      standDown();
    }
  }

  private void round() {
    LogState state = lake.metaLog().refresh();
    if (!state.run().equals(run)) {
      standDown();
      return;
    }
    if (planner == null || state.epoch() != epoch) {
      endEpoch();
      epoch = state.epoch();
      planner = new PipePlanner(lake, config, target, tables, state, pool);
      history = planner.history();
      if (config.errorWebhook() != null) {
        notifier =
            new ErrorNotifier(
                mirror,
                config.errorWebhook(),
                lake,
                new Names(target.defaultSchema()),
                history,
                state.ledger().notified());
      }
    }
    long now = System.currentTimeMillis();
    if (config.rest() != null && server == null && now >= nextBind) {
      nextBind = now + BIND_INTERVAL.toMillis();
      listen(config.rest());
    }
    planner.round(state, notifier == null ? 0 : notifier.notified(), now);
    report(new PipeStatus.All(planner.statuses(), serverError));
  }

  private void listen(PipesConfig.Rest rest) {
    try {
      server = new RestServer(mirror, rest, lake, new Names(target.defaultSchema()), () -> history);
      serverError = null;
    } catch (MirrorException e) {
      if (serverError == null) {
        LOG.warn(e.getMessage());
      }
      serverError = e.getMessage();
    }
  }

  private void report(PipeStatus.All newest) {
    if (!statusWritten || !newest.equals(status)) {
      lake.status().write(PipeStatus.All.PART, newest);
      statusWritten = true;
      status = newest;
    }
  }

  private void reportQuietly(PipeStatus.All newest) {
    try {
      report(newest);
    } catch (RuntimeException e) {
      LOG.debug("Cannot write the status of pipes", e);
    }
  }

  private void endEpoch() {
    if (notifier != null) {
      notifier.close();
      notifier = null;
    }
    if (planner != null) {
      planner.close();
      planner = null;
    }
  }

  private void standDown() {
    if (server != null) {
      server.close();
      server = null;
    }
    endEpoch();
  }
}
