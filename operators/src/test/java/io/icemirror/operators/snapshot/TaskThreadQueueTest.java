package io.icemirror.operators.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.core.io.InputStatus;
import org.junit.jupiter.api.Test;

class TaskThreadQueueTest {
  private final TaskThreadQueue outcomes = new TaskThreadQueue();
  private final List<String> done = new ArrayList<>();

  @Test
  void aFailureComesAfterTheOutcomesBeforeIt() {
    RuntimeException failure = new IllegalStateException("lost");
    outcomes.leave(output -> done.add("first"));
    outcomes.leave(output -> done.add("second"));
    outcomes.fail(failure);
    assertThat(done).isEmpty();

    assertThat(outcomes.pollNext(null)).isEqualTo(InputStatus.MORE_AVAILABLE);
    outcomes.pollNext(null);
    assertThatThrownBy(() -> outcomes.pollNext(null)).isSameAs(failure);
    assertThat(done).containsExactly("first", "second");
  }

  @Test
  void theTaskSleepsOnlyWhileNothingWaits() {
    for (int round = 0; round < 2; round++) {
      assertThat(outcomes.pollNext(null)).isEqualTo(InputStatus.NOTHING_AVAILABLE);
      CompletableFuture<Void> available = outcomes.isAvailable();
      assertThat(available).isNotDone();
      outcomes.leave(output -> {});
      assertThat(available).isDone();
      assertThat(outcomes.isAvailable()).isDone();
      outcomes.pollNext(null);
    }
  }
}
