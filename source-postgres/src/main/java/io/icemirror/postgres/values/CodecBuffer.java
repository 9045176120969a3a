package io.icemirror.postgres.values;

/** A codec's working memory. A large value gets an array of its own, which is not kept. */
final class CodecBuffer {
  private static final int MAX_KEPT = 1024;

  private byte[] kept = {};

  byte[] atLeast(int length) {
    if (length > MAX_KEPT) {
      return new byte[length];
    }
    if (length > kept.length) {
      kept = new byte[Math.min(MAX_KEPT, 2 * length)];
    }
    return kept;
  }
}
