package io.icemirror.files;

import static org.awaitility.Awaitility.await;

import io.icemirror.core.apply.Applier;
import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.commit.Committer;
import io.icemirror.core.commit.Report;
import io.icemirror.core.commit.SourceWitness;
import io.icemirror.core.log.Lake;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.Json;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.files.admin.PipeStatements;
import io.icemirror.files.load.Loader;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.Limits;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.plan.LoaderPool;
import io.icemirror.files.plan.PipePlanner;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.result.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.targetsql.tables.SqlTableCatalog;
import io.icemirror.warehouse.DuckDbConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/**
 * Pipes without Flink: the real planner, loader, committer, applier and DuckDB, driven a step at a
 * time.
 */
public final class PipeRig implements AutoCloseable, LoaderPool {
  public static final String MIRROR = "shop";
  private static final String RUN = "run";

  private final Path home;
  private final Lake lake;
  private final PipesConfig config;
  private final DuckDbConfig factory;
  private final SqlTarget target;
  private final Applier applier;
  private final PipeStatements statements;
  private final Committer committer;
  private final Queue<Work> work = new ArrayDeque<>();
  private final List<Report.Proposal> proposals = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private PipePlanner planner;

  public PipeRig(Path home, PipesConfig config) throws IOException {
    this.home = home;
    this.config = config;
    Files.createDirectories(home.resolve("inbox"));
    LogConfig log =
        new LogConfig(
            home.resolve("lake").toString(), Duration.ofMillis(100), Duration.ofDays(7), Map.of());
    lake = Lake.create(MIRROR, log);
    factory =
        new DuckDbConfig(
            home.resolve("shop.duckdb").toString(), ApplyConfig.every(Duration.ofHours(1)));
    target = factory.create(MIRROR, log, Clock.SYSTEM);
    applier = new Applier(lake, MIRROR, RUN, factory);
    statements = new PipeStatements(MIRROR, log, config);
    committer = new Committer(lake, RUN, SourceWitness.NONE);
    planner =
        new PipePlanner(
            lake,
            config,
            factory,
            SqlTableCatalog.briefly(factory.dialect(), target),
            committer.takeEpoch(),
            this);
    sql("CREATE STAGE inbox URL = '%s'".formatted(inbox().toUri()));
  }

  public static PipesConfig config(String... allowedLocations) {
    return new PipesConfig(
        null, List.of(allowedLocations), Map.of(), null, Duration.ZERO, true, Limits.DEFAULT);
  }

  public Lake lake() {
    return lake;
  }

  public Path inbox() {
    return home.resolve("inbox");
  }

  public LoadHistory history() {
    return planner.history();
  }

  public List<PipeStatus> statuses() {
    return planner.statuses();
  }

  public List<String> warnings() {
    return warnings;
  }

  /** Moves a whole file into the stage. */
  public void drop(String name, String content) throws IOException {
    Files.createDirectories(inbox().resolve(name).getParent());
    Files.move(
        Files.writeString(home.resolve("draft"), content),
        inbox().resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
  }

  /** Runs statements, and returns each row as its values joined by bars. */
  public List<String> sql(String script) {
    List<String> rows = new ArrayList<>();
    try (SqlSession session = new SqlSession(target, List.of(statements), warnings::add)) {
      session.executeScript(
          SqlText.of(script),
          RowSink.each(
              row -> rows.add(row.stream().map(String::valueOf).collect(Collectors.joining("|")))));
    }
    return rows;
  }

  /** Plans and loads, and leaves the proposals waiting. */
  public List<Report.Proposal> plan() {
    planner.round(lake.metaLog().refresh(), 0, System.currentTimeMillis());
    for (Work next; (next = work.poll()) != null; ) {
      Work.Result result = Loader.load(lake, config, Json.read(Json.write(next), Work.class));
      planner.finish(Json.read(Json.write(result), Work.Result.class), System.currentTimeMillis());
    }
    return proposals;
  }

  public void commit() {
    proposals.forEach(committer::accept);
    proposals.clear();
    committer.commit(List.of());
  }

  /** Works until the condition holds, and then brings the target up to the log. */
  public void until(Callable<Boolean> condition) throws InterruptedException {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .until(
            () -> {
              plan();
              commit();
              return condition.call();
            });
    long position = lake.metaLog().refresh().applyAskedAt();
    for (int round = 0; round < 100 && applier.status().applied() < position; round++) {
      applier.round();
    }
  }

  public void untilRecords(long count) throws InterruptedException {
    until(() -> history().lastNumber() >= count);
  }

  /** Starts a new epoch, as a restarted job does. Waiting proposals stay, as a zombie's would. */
  public void restart() {
    planner.close();
    work.clear();
    planner =
        new PipePlanner(
            lake,
            config,
            factory,
            SqlTableCatalog.briefly(factory.dialect(), target),
            committer.takeEpoch(),
            this);
  }

  @Override
  public int loaders() {
    return 1;
  }

  @Override
  public long generation() {
    return 0;
  }

  @Override
  public void assign(Work next) {
    work.add(next);
  }

  @Override
  public void propose(Report.Proposal proposal) {
    proposals.add(proposal);
  }

  @Override
  public void close() {
    planner.close();
    statements.close();
    applier.close();
    target.close();
    lake.close();
  }
}
