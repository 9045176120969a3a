package io.icemirror.core.control;

/**
 * How far the publisher has come.
 *
 * @param position every change log holds its table's files as of this position or a later one
 * @param released no Iceberg snapshot names a file that left the history at or before this position
 * @param candidate the position that is released next, once readers have had time since {@code
 *     candidateTime}
 */
public record PublishStatus(long position, long released, long candidate, long candidateTime) {
  public static final String PART = "publish";

  public static final PublishStatus NONE = new PublishStatus(0, 0, 0, 0);
}
