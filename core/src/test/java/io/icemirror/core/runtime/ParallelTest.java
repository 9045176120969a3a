package io.icemirror.core.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelTest {
  @Test
  void aFailureIsThrownAfterTheOtherStepsHaveEnded() {
    AtomicInteger done = new AtomicInteger();
    Consumer<Integer> step =
        item -> {
          if (item == 0) {
            throw new IllegalArgumentException("bad item");
          }
          done.incrementAndGet();
        };
    assertThatThrownBy(
            () -> new Parallel(4).forEach(IntStream.range(0, 100).boxed().toList(), step))
        .hasMessage("bad item");
    assertThat(done).hasValue(99);
  }

  @Test
  void anInterruptReachesTheStepsAndTheCallerWaitsForThem() {
    Thread caller = Thread.currentThread();
    CountDownLatch begun = new CountDownLatch(2);
    AtomicInteger ended = new AtomicInteger();
    Consumer<Integer> step =
        item -> {
          try {
            begun.countDown();
            begun.await();
            caller.interrupt();
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            ended.incrementAndGet();
          }
        };
    assertThatThrownBy(() -> new Parallel(2).forEach(List.of(1, 2), step))
        .hasMessageContaining("stopping");
    assertThat(Thread.interrupted()).isTrue();
    assertThat(ended).hasValue(2);
  }
}
