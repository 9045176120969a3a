package io.icemirror.postgres.snapshot;

import io.icemirror.core.model.Comments;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableState;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.schema.Filters;
import io.icemirror.postgres.schema.Origin;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Splits a part into ranges of pages, so that keyless and skewed tables split evenly too. */
final class RangePlanner {
  /** 64 MB. A range holds a lock, and is done again whole after a failure. */
  private static final long USUAL_PAGES = 8192;

  private static final long FEWEST_PAGES = 512;
  private static final long PAGE_BYTES = 8192;
  private static final long RANGE_SECONDS = 5;
  private static final long MOST_RANGES = 2048;
  static final String NOT_YET = "its latest schema change has yet to reach the log";

  private RangePlanner() {}

  /**
   * Under a limited rate ranges are shorter, because a more urgent copy must wait for one to end.
   */
  private static long pagesPerRange(SourceConfig config) {
    long pagesPerSecond =
        config.snapshotBytesPerSecond() / config.snapshotConnections() / PAGE_BYTES;
    return config.snapshotBytesPerSecond() == 0
        ? USUAL_PAGES
        : Math.max(FEWEST_PAGES, Math.min(USUAL_PAGES, RANGE_SECONDS * pagesPerSecond));
  }

  /** Returns the ranges, after checking that the log knows the table as the snapshot sees it. */
  static List<Range> plan(
      ExportedSnapshot snapshot,
      InstalledNames names,
      long epoch,
      TableState table,
      Origin origin,
      long part,
      SourceConfig config)
      throws SQLException {
    Connection connection = snapshot.connection();
    long leafOid = origin.table().leafOf(part);
    SourceTable seen =
        new SourceCatalog(connection, names)
            .describe(origin.table().oid(), leafOid)
            .orElseThrow(() -> unfit(NOT_YET));
    SourceTable.Leaf leaf = seen.leaf(leafOid).orElseThrow(() -> unfit(NOT_YET));
    if (!leaf.published()) {
      throw new MirrorException(
          MirrorException.Kind.NEEDS_ACTION,
          "it is not in the publication; `icemirror check` says why");
    }
    if (!seen.sameColumnsAs(origin.table()) || !hasFilterOf(origin, seen, config)) {
      throw unfit(NOT_YET);
    }
    Map<String, Integer> numbersByName = new HashMap<>();
    Queries.list(
            connection,
            "SELECT attname, attnum FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0",
            row -> Map.entry(row.getString(1), row.getInt(2)),
            leafOid)
        .forEach(column -> numbersByName.put(column.getKey(), column.getValue()));

    Map<Integer, Integer> numbers = new HashMap<>();
    for (Attribute column : seen.liveColumns()) {
      int field = origin.fieldOf(column.number());
      if (field != 0) {

        numbers.put(field, Objects.requireNonNull(numbersByName.get(column.name())));
      }
    }
    // Only the heap can be read by ranges of pages.
    long pages =
        Queries.first(
                connection,
                """
        SELECT coalesce(pg_relation_size(c.oid), 0) / current_setting('block_size')::int
          FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE c.oid = ?::oid AND amname = 'heap'
        """,
                row -> row.getLong(1),
                leafOid)
            .orElse(0L);
    int count = (int) Math.min(MOST_RANGES, pages / pagesPerRange(config) + 1);
    Range.Copy copy =
        new Range.Copy(
            epoch,
            table.id(),
            part,
            Objects.requireNonNull(table.parts().get(part)).wantedAt(),
            snapshot.name(),
            snapshot.lsn(),
            snapshot.timeMillis(),
            leafOid,
            leaf.fileNode(),
            new Range.Fields(
                table.shape().withComments(Comments.NONE),
                origin.readings(),
                origin.extents(),
                numbers),
            Filters.of(config, origin),
            Queries.majorVersion(connection) >= 18 && !leaf.generations().isEmpty(),
            count,
            pages);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new Range(copy, i, pages * i / count, i == count - 1 ? 0 : pages * (i + 1) / count))
        .toList();
  }

  /**
   * A snapshot also serves the requests that the stream has yet to bring. So it must not use a
   * filter that a rename or another collation has outdated by then.
   */
  private static boolean hasFilterOf(Origin origin, SourceTable seen, SourceConfig config) {
    return seen.tableName().equals(origin.table().tableName())
        ? Filters.of(config, origin, seen).equals(Filters.of(config, origin))
        : config.tables().stream().allMatch(spec -> spec.where() == null);
  }

  private static MirrorException unfit(String why) {
    return new MirrorException(MirrorException.Kind.PASSING, why);
  }
}
