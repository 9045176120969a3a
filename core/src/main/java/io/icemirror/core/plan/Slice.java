package io.icemirror.core.plan;

import io.icemirror.core.model.LogFile;

/**
 * The rows of one file that lie within two ranges. A bound that excludes nothing is at its extreme.
 *
 * @param position the entry that committed the file or, if it is compacted, its last rows
 * @param dataVersion the {@code _data_version} of the rows
 */
public record Slice(LogFile file, long position, int dataVersion, Bounds bounds) {
  /** The {@code dataVersion} of a file that has each row's own in a field. */
  public static final int VERSION_IN_ROWS = -1;

  public boolean versionInRows() {
    return dataVersion == VERSION_IN_ROWS;
  }

  /**
   * Selects {@code afterPosition < _position <= throughPosition} and {@code fromLsn <= _commit_lsn
   * < beforeLsn}. Only compacted files, which fill in {@code _position}, are bounded by it.
   */
  public record Bounds(long afterPosition, long throughPosition, long fromLsn, long beforeLsn) {
    public static final Bounds NONE = new Bounds(0, Long.MAX_VALUE, 0, Long.MAX_VALUE);

    public boolean contains(long position, long commitLsn) {
      return afterPosition < position
          && position <= throughPosition
          && fromLsn <= commitLsn
          && commitLsn < beforeLsn;
    }
  }
}
