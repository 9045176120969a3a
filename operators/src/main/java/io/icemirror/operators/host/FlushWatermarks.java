package io.icemirror.operators.host;

import io.icemirror.core.commit.BlockHeader;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * Tells the writers to report at once when a transaction has asked for a snapshot. Any of them may
 * hold an earlier block, and a watermark is the one thing that a source can send to them all.
 */
final class FlushWatermarks {
  /**
   * True at first, since a reader that starts finds or makes snapshot requests that are in no
   * block.
   */
  private boolean asked = true;

  private long last;

  void after(BlockHeader block, WatermarkOutput output) {
    asked |= block.isUrgent();
    if (asked && block.whole()) {
      asked = false;
      last = Math.max(last + 1, block.commitTime());
      output.emitWatermark(new Watermark(last));
    }
  }
}
