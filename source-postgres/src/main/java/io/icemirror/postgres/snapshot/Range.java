package io.icemirror.postgres.snapshot;

import io.icemirror.core.model.TableShape;
import io.icemirror.postgres.expression.RowFilter;
import io.icemirror.postgres.values.Extent;
import io.icemirror.postgres.values.Reading;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Some pages of one leaf, to be copied by one statement.
 *
 * @param endPage the first page after the range; 0 if it runs to the end
 */
public record Range(Copy copy, int index, long firstPage, long endPage) {
  /** One attempt at one part. It is {@code virtual} if a column is computed as it is read. */
  public record Copy(
      long epoch,
      int table,
      long part,
      long wantedAt,
      String snapshot,
      long lsn,
      long timeMillis,
      long leaf,
      long fileNode,
      Fields fields,
      RowFilter filter,
      boolean virtual,
      int ranges,
      long pages) {}

  /**
   * The columns to copy. Each map is by field.
   *
   * @param numbers the column's number in the leaf
   */
  public record Fields(
      TableShape shape,
      Map<Integer, Reading> readings,
      Map<Integer, Extent> extents,
      Map<Integer, Integer> numbers) {}

  /**
   * What came of a range.
   *
   * @param error null if its files are on their way to the committer
   * @param hopeless whether the same snapshot would fail again
   */
  public record Result(
      int table,
      long part,
      long lsn,
      int index,
      long rows,
      @Nullable String error,
      boolean hopeless) {}

  public Result succeeded(long rows) {
    return new Result(copy.table, copy.part, copy.lsn, index, rows, null, false);
  }

  public Result failed(String error, boolean hopeless) {
    return new Result(copy.table, copy.part, copy.lsn, index, 0, error, hopeless);
  }

  /** Returns a comment by which the range's statement can be found among the server's. */
  String label() {
    return "/* range %d of %d at %d */".formatted(index, copy.leaf, copy.lsn);
  }

  long pages() {
    return (endPage == 0 ? copy.pages : endPage) - firstPage;
  }
}
