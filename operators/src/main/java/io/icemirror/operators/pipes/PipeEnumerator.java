package io.icemirror.operators.pipes;

import io.icemirror.core.commit.Report;
import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.files.PipeService;
import io.icemirror.files.load.Work;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.plan.LoaderPool;
import io.icemirror.files.store.DefinitionStore;
import io.icemirror.operators.common.LazyLake;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.targetsql.tables.SqlTableCatalog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Hosts the {@link PipeService}, from when the first stage or pipe is defined. */
final class PipeEnumerator implements SplitEnumerator<LoadSplit, Boolean>, LoaderPool {

  private final SplitEnumeratorContext<LoadSplit> context;
  private final PipeSource source;
  private final AtomicLong generation = new AtomicLong();

  /** How many errands each reader has. Only the coordinator's thread uses it. */
  private final Map<Integer, Integer> errands = new TreeMap<>();

  private volatile int loaders;
  private volatile @Nullable PipeService service;
  private @Nullable Loop loop;
  private final LazyLake lake;

  PipeEnumerator(SplitEnumeratorContext<LoadSplit> context, PipeSource source) {
    this.context = context;
    this.source = source;
    this.lake = new LazyLake(source.mirror(), source.log());
  }

  @Override
  public void start() {
    gauge("pipePendingFiles", PipeStatus::pendingFiles);
    gauge("pipeLoadedFiles", PipeStatus::loadedFiles);
    gauge("pipeFailedFiles", PipeStatus::failedFiles);
    gauge("pipeLoadedRows", PipeStatus::loadedRows);
    gauge("pipesHalted", status -> status.error() == null ? 0 : 1);
    loop =
        new Loop("pipes", Duration.ofSeconds(10), lake::status, this::serve)
            .finishingWith(lake::close)
            .start();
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

  private Duration serve() throws InterruptedException {
    if (source.config().rest() != null || lake.get().store().exists(DefinitionStore.MARKER)) {
      try (SqlTarget target =
          source.target().create(source.mirror(), source.log(), lake.get().clock())) {
        PipeService started =
            new PipeService(
                source.mirror(),
                source.run(),
                lake.get(),
                source.config(),
                source.target(),
                SqlTableCatalog.briefly(source.target().dialect(), target),
                this);
        generation.incrementAndGet();
        service = started;
        started.run();
      }
    }
    return source.log().pollInterval().multipliedBy(2);
  }

  @Override
  public int loaders() {
    return loaders;
  }

  @Override
  public long generation() {
    return generation.get();
  }

  @Override
  public void assign(Work work) {
    LoadSplit errand = new LoadSplit(work.id(), Json.write(work));
    context.runInCoordinatorThread(
        () ->
            leastBusy()
                .ifPresentOrElse(
                    reader -> {
                      errands.merge(reader, 1, Integer::sum);
                      context.assignSplit(errand, reader);
                    },
                    generation::incrementAndGet));
  }

  /**
   * All proposals go through the first reader, to stay in order. One that is lost is sent again.
   */
  @Override
  public void propose(Report.Proposal proposal) {
    LoadSplit.Forward event = new LoadSplit.Forward(proposal.toBytes());
    context.runInCoordinatorThread(
        () -> {
          if (errands.containsKey(0) && context.registeredReaders().containsKey(0)) {
            context.sendEventToSourceReader(0, event);
          }
        });
  }

  private Optional<Integer> leastBusy() {
    return errands.entrySet().stream()
        .filter(reader -> context.registeredReaders().containsKey(reader.getKey()))
        .min(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    errands.put(reader, 0);
    loaders = errands.size();
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    errands.computeIfPresent(reader, (same, count) -> count - 1);
    Objects.requireNonNull(service)
        .finish(Json.read(((LoadSplit.Finished) event).result(), Work.Result.class));
  }

  /** The planner knows what it handed out, and queues it again. */
  @Override
  public void addSplitsBack(List<LoadSplit> splits, int reader) {
    errands.remove(reader);
    loaders = errands.size();
    generation.incrementAndGet();
  }

  @Override
  public void addReader(int reader) {}

  @Override
  public Boolean snapshotState(long checkpointId) {
    return true;
  }

  @Override
  public void close() {
    if (loop != null) {
      loop.close();
    }
  }
}
