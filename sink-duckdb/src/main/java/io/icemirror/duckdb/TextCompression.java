package io.icemirror.duckdb;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.plan.Slice;
import io.icemirror.core.plan.TableStep;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.targetsql.rows.LogSql;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tells a large load whose text does not repeat. DuckDB would try a dictionary on each of its row
 * groups and throw it away, which is a quarter of the load's work. A wrong guess costs only room.
 */
public final class TextCompression {
  private static final DuckDbDialect SQL = DuckDbDialect.INSTANCE;
  private static final Set<Kind> TEXT = Set.of(Kind.STRING, Kind.JSON, Kind.JSONB, Kind.BINARY);

  /** DuckDB compresses a smaller load when it commits, together with all the others. */
  private static final long LARGE_ROWS = 500_000;

  /** A dictionary covers one block, which holds about so many strings at most. */
  private static final int SAMPLE_ROWS = 8192;

  private TextCompression() {}

  /** Looks at the start of the first, the middle and the last file. Nulls count as repeats. */
  public static boolean needsNoDictionary(DuckDbConnection db, LogSql log, TableStep step) {
    List<Slice> slices = step.delta().slices();
    List<Column> texts =
        step.after().shape().columns().stream()
            .filter(column -> TEXT.contains(column.type().kind()))
            .toList();
    if (slices.stream().mapToLong(slice -> slice.file().rows()).sum() < LARGE_ROWS
        || texts.isEmpty()
        || texts.stream().anyMatch(column -> column.type().list())) {
      return false;
    }
    String nearlyUnique =
        texts.stream()
            .map(column -> SQL.name(column.physicalName()))
            .map("count(DISTINCT hash(%s)) > 0.9 * count(*)"::formatted)
            .collect(Collectors.joining(" AND "));
    for (int index : Set.copyOf(List.of(0, slices.size() / 2, slices.size() - 1))) {
      String rows = log.rows(step.id(), step.after().shape(), texts, List.of(slices.get(index)));
      String sample =
          "SELECT %s FROM (FROM (%s) LIMIT %d)".formatted(nearlyUnique, rows, SAMPLE_ROWS);
      if (!db.rows(sample, row -> row.getBoolean(1)).get(0)) {
        return false;
      }
    }
    return true;
  }
}
