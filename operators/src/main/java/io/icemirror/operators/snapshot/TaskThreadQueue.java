package io.icemirror.operators.snapshot;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.core.io.InputStatus;

/** What a source reader's own thread leaves for the task thread to do, in order. Thread-safe. */
final class TaskThreadQueue {
  private final Queue<Consumer<ReaderOutput<byte[]>>> waiting = new ConcurrentLinkedQueue<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();

  synchronized void leave(Consumer<ReaderOutput<byte[]>> outcome) {
    waiting.add(outcome);
    available.complete(null);
  }

  /** Has the task thread throw the failure, after the outcomes before it. */
  void fail(RuntimeException failure) {
    leave(
        output -> {
          throw failure;
        });
  }

  InputStatus pollNext(ReaderOutput<byte[]> output) {
    Consumer<ReaderOutput<byte[]>> outcome = waiting.poll();
    if (outcome == null) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    outcome.accept(output);
    return InputStatus.MORE_AVAILABLE;
  }

  synchronized CompletableFuture<Void> isAvailable() {
    if (waiting.isEmpty() && available.isDone()) {
      available = new CompletableFuture<>();
    }
    return available;
  }
}
