package io.icemirror.job.cluster;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.runtime.Threads;
import io.icemirror.job.config.MirrorConfig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One mirror's job on a MiniCluster with its web UI. */
public final class EmbeddedCluster implements AutoCloseable {
  /** The highest parallelism that the cluster has room for by default. */
  public static final int SLOTS = 64;

  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedCluster.class);
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final ScratchFolder scratch;
  private final Configuration settings;
  private final MiniCluster cluster;
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final CompletableFuture<JobResult> result = new CompletableFuture<>();
  private final TaskFailures failures = new TaskFailures();
  private volatile @Nullable JobID job;

  /** Begins to start the cluster, and returns, so that the caller can do its checks meanwhile. */
  public EmbeddedCluster(Map<String, String> flinkSettings, Clock clock) throws IOException {
    // The launcher makes the folder itself, so that it can be the JVM's temporary folder too.
    String given = System.getProperty("icemirror.scratch");
    scratch =
        new ScratchFolder(
            given == null ? Files.createTempDirectory(ScratchFolder.PREFIX) : Path.of(given),
            clock);
    settings = FlinkSettings.embedded(scratch.path(), flinkSettings);
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(settings.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
    Threads.pool().execute(this::start);
  }

  private void start() {
    try {
      cluster.start();
      started.complete(null);
    } catch (Exception | LinkageError e) {
      started.completeExceptionally(e);
    }
  }

  /** Starts the job, and returns the web UI's address. */
  public URI submit(MirrorConfig config) throws InterruptedException {
    JobGraph graph =
        JobGraphs.build(new StreamExecutionEnvironment(settings), config).getJobGraph();
    try {
      started.get();
      job = cluster.submitJob(graph).get().getJobID();
      cluster
          .requestJobResult(graph.getJobID())
          .whenComplete(
              (ended, failure) -> {
                if (failure == null) {
                  result.complete(ended);
                } else {
                  result.completeExceptionally(failure);
                }
              });
      return cluster.getRestAddress().get();
    } catch (ExecutionException e) {
      throw failure("Cannot start the job on the embedded Flink cluster", e);
    }
  }

  /**
   * Waits for the job to be cancelled or stopped, and returns whether it has been.
   *
   * @throws MirrorException if it has failed for good
   */
  public boolean awaitEnd(Duration timeout) throws InterruptedException {
    try {
      Optional<SerializedThrowable> cause =
          result.get(timeout.toMillis(), TimeUnit.MILLISECONDS).getSerializedThrowable();
      if (cause.isPresent()) {
        throw failure("The job has ended", cause.get());
      }
      return true;
    } catch (TimeoutException stillRunning) {
      return false;
    } catch (ExecutionException e) {
      throw failure("The job has ended", e);
    }
  }

  /** Returns why a task has failed since the last call, if one has. Flink restarts the job then. */
  public Optional<String> newFailure() {
    return failures.take().map(EmbeddedCluster::describe);
  }

  private static MirrorException failure(String what, Throwable cause) {
    return new MirrorException(Kind.FATAL, what + ": " + describe(cause), cause);
  }

  private static String describe(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SerializedThrowable serialized) {
        return MirrorException.describe(
            serialized.deserializeError(EmbeddedCluster.class.getClassLoader()));
      }
    }
    return MirrorException.describe(failure);
  }

  /**
   * Cancels the job with no last commit. It waits only briefly, since a crash would be safe too.
   */
  @Override
  public synchronized void close() throws IOException {
    try (scratch;
        failures) {
      CompletableFuture<?> idle = started;
      JobID running = job;
      if (running != null && !result.isDone()) {
        cluster.cancelJob(running);
        idle = result;
      }
      idle.thenCompose(ignored -> cluster.closeAsync())
          .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException | IllegalStateException e) {
      LOG.info("The cluster did not stop in good order", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
