package io.icemirror.operators.pipes;

import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.files.PipeService;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.plan.LoaderPool;
import io.icemirror.files.stage.StagedSplit;
import io.icemirror.operators.common.LazyLake;
import io.icemirror.sql.tables.remote.RemoteTableCatalog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ToLongFunction;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.jspecify.annotations.Nullable;

/**
 * Hosts the {@link PipeService}, and assigns its files to the readers that are free.
 *
 * <p>It runs in Flink's JobManager, and opens no target: the service's questions about tables go
 * through the log's storage to the {@code TableCatalogServer} beside the applier.
 */
final class PipeEnumerator implements SplitEnumerator<StagedSplit, Boolean>, LoaderPool {
  private final SplitEnumeratorContext<StagedSplit> context;
  private final PipeSource source;
  private final LazyLake lake;
  private final Loop loop;
  private final Queue<Work.Outcome> outcomes = new ConcurrentLinkedQueue<>();

  // Guarded by this, since both the coordinator's thread and the loop's use them.
  private final NavigableSet<Integer> idle = new TreeSet<>();
  private final Map<Integer, String> workOfReader = new HashMap<>();

  private volatile @Nullable PipeService service;

  PipeEnumerator(SplitEnumeratorContext<StagedSplit> context, PipeSource source) {
    this.context = context;
    this.source = source;
    lake = new LazyLake(source.mirror(), source.log());
    loop =
        new Loop("pipes", Duration.ofSeconds(10), lake::status, this::round)
            .finishingWith(this::stopService);
  }

  @Override
  public void start() {
    gauge("pipePendingFiles", PipeStatus::pendingFiles);
    gauge("pipeLoadedFiles", PipeStatus::loadedFiles);
    gauge("pipeFailedFiles", PipeStatus::failedFiles);
    gauge("pipeLoadedRows", PipeStatus::loadedRows);
    gauge("pipesHalted", status -> status.error() == null ? 0 : 1);
    loop.start();
  }

  private void gauge(String name, ToLongFunction<PipeStatus> value) {
    context
        .metricGroup()
        .gauge(
            name,
            () -> {
              PipeService running = service;
              return running == null ? 0 : running.statuses().stream().mapToLong(value).sum();
            });
  }

  private Duration round() {
    PipeService running = service;
    if (running == null) {
      running =
          new PipeService(
              source.run(),
              lake.get(),
              source.config(),
              source.target(),
              new RemoteTableCatalog(lake.get(), source.run()),
              this,
              loop::wake);
      service = running;
    }
    return running.round();
  }

  private void stopService() {
    try (lake) {
      Optional.ofNullable(service).ifPresent(PipeService::close);
    }
  }

  @Override
  public synchronized int idleLoaders() {
    return idle.size();
  }

  @Override
  public synchronized void assign(Work work, List<StagedSplit> files) {
    Integer reader = idle.pollFirst();
    if (reader == null) {
      outcomes.add(Work.Outcome.lost(work.id()));
      return;
    }
    workOfReader.put(reader, work.id());
    WorkEvent begin = new WorkEvent.Begin(Json.write(work));
    context.runInCoordinatorThread(
        () -> {
          // If the reader has failed meanwhile, addSplitsBack reports the work as lost.
          if (holds(reader, work.id()) && context.registeredReaders().containsKey(reader)) {
            context.assignSplits(new SplitsAssignment<>(Map.of(reader, files)));
            context.sendEventToSourceReader(reader, begin);
          }
        });
  }

  private synchronized boolean holds(int reader, String work) {
    return work.equals(workOfReader.get(reader));
  }

  @Override
  public Work.@Nullable Outcome pollOutcome() {
    return outcomes.poll();
  }

  /** A reader asks once, when it starts. */
  @Override
  public synchronized void handleSplitRequest(int reader, @Nullable String host) {
    idle.add(reader);
    loop.wake();
  }

  @Override
  public synchronized void handleSourceEvent(int reader, SourceEvent event) {
    Work.Outcome outcome = Json.read(((WorkEvent.Ended) event).outcome(), Work.Outcome.class);
    if (workOfReader.remove(reader, outcome.id())) {
      outcomes.add(outcome);
      idle.add(reader);
      loop.wake();
    }
  }

  /** Flink returns only the splits since the last checkpoint, but the planner knows them all. */
  @Override
  public synchronized void addSplitsBack(List<StagedSplit> splits, int reader) {
    idle.remove(reader);
    String work = workOfReader.remove(reader);
    if (work != null) {
      outcomes.add(Work.Outcome.lost(work));
    }
  }

  @Override
  public void addReader(int reader) {}

  @Override
  public Boolean snapshotState(long checkpointId) {
    return true;
  }

  @Override
  public void close() {
    loop.close();
  }
}
