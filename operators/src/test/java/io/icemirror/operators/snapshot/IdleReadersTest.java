package io.icemirror.operators.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;

class IdleReadersTest {
  private final IdleReaders idle = new IdleReaders(2);
  private final Queue<String> ranges = new ArrayDeque<>(List.of("a", "b", "c"));

  @Test
  void aReaderGetsOneRangeForEachRequest() {
    idle.add(0);
    idle.add(1);
    assertThat(assign(0, 1)).containsExactly("a to 0", "b to 1");
    assertThat(assign(0, 1)).isEmpty();
    idle.add(1);
    assertThat(assign(0, 1)).containsExactly("c to 1");
  }

  @Test
  void aRequestWaitsForARange() {
    ranges.clear();
    idle.add(0);
    assertThat(assign(0)).isEmpty();
    ranges.add("late");
    assertThat(assign(0)).containsExactly("late to 0");
  }

  @Test
  void noRangeIsSpentOnAReaderThatIsGoneOrPastTheLimit() {
    List.of(0, 1, 2).forEach(idle::add);
    idle.remove(1);
    assertThat(assign(1, 2)).isEmpty();
    assertThat(assign(0, 1, 2)).as("a restarted reader asks again").isEmpty();
    assertThat(ranges).hasSize(3);
  }

  private List<String> assign(Integer... registered) {
    List<String> given = new ArrayList<>();
    idle.assign(
        Set.of(registered),
        () -> Optional.ofNullable(ranges.poll()),
        (range, reader) -> given.add(range + " to " + reader));
    return given;
  }
}
