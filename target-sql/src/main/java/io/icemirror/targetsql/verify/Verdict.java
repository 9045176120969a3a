package io.icemirror.targetsql.verify;

import java.util.List;

/**
 * The result of comparing one table.
 *
 * @param lackedColumns the source's columns that the target lacks, though no rule leaves them out
 * @param complete whether {@code differences} lists all that there are
 * @param caveats what was compared less than exactly
 */
public record Verdict(
    long sourceRows,
    long targetRows,
    boolean equal,
    List<String> lackedColumns,
    List<Difference> differences,
    boolean complete,
    List<String> caveats) {
  /**
   * Rows that one side has more often than the other.
   *
   * @param row the key or, in a table without one, the first columns, as {@code name=value}
   */
  public record Difference(String row, long onlyInSource, long onlyInTarget) {}
}
