package io.icemirror.operators;

import io.icemirror.postgres.stream.Block;
import org.apache.flink.api.common.functions.Partitioner;

/**
 * Chooses a block's writer by its length. Each writer that gets rows of a table in a batch makes a
 * file, and all that follows costs by the file. So writers take turns only when blocks come full,
 * which shows that one of them might not keep up.
 */
final class BlockRouter implements Partitioner<Integer> {
  private static final long serialVersionUID = 1L;

  private int writer;

  @Override
  public int partition(Integer length, int writers) {
    if (length >= Block.FULL_BYTES) {
      writer = (writer + 1) % writers;
    }
    return writer;
  }
}
