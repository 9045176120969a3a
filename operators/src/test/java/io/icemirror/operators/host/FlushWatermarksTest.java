package io.icemirror.operators.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.commit.BlockHeader;
import io.icemirror.core.model.Operation;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.junit.jupiter.api.Test;

class FlushWatermarksTest {
  private static final Operation WANTED = new Operation.SnapshotWanted(1, 0, true, "rewritten");

  private final FlushWatermarks signal = new FlushWatermarks();

  @Test
  void onlyTheFirstOrdinaryBlockFlushes() {
    assertThat(watermarksAfter(true, 100)).containsExactly(100L);
    assertThat(watermarksAfter(true, 200)).isEmpty();
  }

  @Test
  void aRequestFlushesOnceItsTransactionHasEnded() {
    watermarksAfter(true, 100);
    assertThat(watermarksAfter(false, 100, WANTED)).isEmpty();
    assertThat(watermarksAfter(true, 200)).containsExactly(200L);
    assertThat(watermarksAfter(true, 300)).isEmpty();
  }

  /** Flink drops a watermark that is no later than the one before. */
  @Test
  void watermarksRiseThoughCommitTimesDoNot() {
    watermarksAfter(true, 100);
    assertThat(watermarksAfter(true, 100, WANTED)).containsExactly(101L);
    assertThat(watermarksAfter(true, 50, WANTED)).containsExactly(102L);
  }

  private List<Long> watermarksAfter(boolean whole, long commitTime, Operation... operations) {
    List<Long> emitted = new ArrayList<>();
    signal.after(
        new BlockHeader(1, 1, 1, whole, 10, commitTime, List.of(operations)),
        new WatermarkOutput() {
          @Override
          public void emitWatermark(Watermark watermark) {
            emitted.add(watermark.getTimestamp());
          }

          @Override
          public void markIdle() {}

          @Override
          public void markActive() {}
        });
    return emitted;
  }
}
