package io.icemirror.operators;

import io.icemirror.postgres.stream.Block;
import org.apache.flink.api.common.functions.Partitioner;

/**
 * Sends blocks to one writer, and moves on to the next writer at each full block. Each writer that
 * gets rows of a table in a batch makes a file, and every later step has a cost for each file. So
 * writers take turns only when blocks come full, which shows that one of them might not keep up.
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
