package io.icemirror.postgres.stream;

import static org.awaitility.Awaitility.await;

import io.icemirror.core.commit.Committer;
import io.icemirror.core.control.LoopFailure;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableState;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.runtime.Loop;
import io.icemirror.core.runtime.Secret;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.postgres.PostgresAdmin;
import io.icemirror.postgres.PostgresWitness;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.snapshot.Range;
import io.icemirror.postgres.snapshot.RangeCopier;
import io.icemirror.postgres.snapshot.SnapshotCoordinator;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.testkit.postgres.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Capture without Flink: a reader, one writer, one copier and a committer on a real Postgres. */
final class Capture implements AutoCloseable {
  private static final String RUN = "test";

  private final Lake lake;
  private final PostgresAdmin admin;
  private final BlockingQueue<byte[]> blocks = new LinkedBlockingQueue<>();
  private final StreamReader reader;
  private final SnapshotCoordinator coordinator;
  private final RangeCopier copier;
  private final PostgresWitness witness;
  private final Committer committer;
  private final BlockWriter writer;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Future<?> reading;
  private final Loop coordinating;
  private long seen;

  Capture(TestDatabase database, Path folder, String... patterns) {
    SourceConfig source = SourceConfig.of(Secret.literal(database.url()), patterns);
    LogConfig log =
        new LogConfig(folder.toString(), Duration.ofMillis(200), Duration.ofDays(1), Map.of());
    String name = database.name();
    lake = Lake.create(name, log);
    seen = lake.metaLog().refresh().position();
    admin = new PostgresAdmin(name, source);
    reader =
        new StreamReader(
            new StreamSettings(name, RUN, source, log, TargetLimits.NONE),
            lake.clock(),
            (block, time) -> blocks.add(block));
    coordinator = new SnapshotCoordinator(name, RUN, source, log, lake.clock(), () -> {});
    copier = new RangeCopier(name, source, lake, TargetLimits.NONE, 1);
    witness = new PostgresWitness(name, source);
    committer = new Committer(lake, RUN, List.of(witness));
    writer = new BlockWriter(lake, new Codecs(TargetLimits.NONE, null), committer::accept);
    reading =
        threads.submit(
            () -> {
              reader.run();
              return null;
            });
    coordinating = coordinator.start();
  }

  /** Logs all that Postgres has committed, snapshots included, and returns the new operations. */
  List<Operation> catchUp() {
    String marker = UUID.randomUUID().toString();
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> {
              LogState state = batch();
              if (!state.markers().containsKey(marker)) {
                admin.sendMarker(marker);
                return false;
              }
              return state.mirroredTables().stream().noneMatch(TableState::awaitsSnapshot);
            });
    List<Operation> operations = new ArrayList<>();
    lake.metaLog()
        .read(
            seen + 1,
            entry -> {
              operations.addAll(entry.operations());
              seen = entry.position();
            });
    return operations;
  }

  List<LoopFailure> failures() {
    return lake.status().failures();
  }

  private LogState batch() throws Exception {
    if (reading.isDone()) {
      reading.get();
    }
    for (byte[] block = blocks.poll(); block != null; block = blocks.poll()) {
      writer.write(Block.decode(block));
    }
    writer.flush();
    for (Optional<Range> range = coordinator.next();
        range.isPresent();
        range = coordinator.next()) {
      coordinator.finish(copier.copy(range.get(), committer::accept));
    }
    return committer.commit(List.of());
  }

  @Override
  public void close() throws InterruptedException {
    reader.close();
    coordinating.close(coordinator::close);
    threads.shutdownNow();
    threads.awaitTermination(1, TimeUnit.MINUTES);
    copier.close();
    writer.close();
    witness.close();
    admin.close();
    lake.close();
  }
}
