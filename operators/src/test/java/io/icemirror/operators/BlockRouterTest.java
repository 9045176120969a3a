package io.icemirror.operators;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.postgres.stream.Block;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlockRouterTest {
  private static final int FULL = Block.FULL_BYTES;

  @Test
  void oneWriterHasAllOfALightLoad() {
    assertThat(route(3, 10, FULL - 1, 10)).containsOnly(0);
  }

  @Test
  void eachFullBlockGoesToTheNextWriterAndSmallOnesFollowIt() {
    assertThat(route(3, FULL, 10, FULL, 2 * FULL, 10)).containsExactly(1, 1, 2, 0, 0);
    assertThat(route(1, FULL, FULL)).containsOnly(0);
  }

  private static List<Integer> route(int writers, int... lengths) {
    BlockRouter router = new BlockRouter();
    return IntStream.of(lengths).mapToObj(length -> router.partition(length, writers)).toList();
  }
}
