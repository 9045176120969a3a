package io.icemirror.postgres.catalog;

import io.icemirror.core.storage.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * The comments on one table. Only the watcher reads them, so {@code COMMENT ON} costs the
 * application nothing, and a run of such statements becomes one change of shape.
 *
 * @param byNumber by column number, with the table's own at {@link #TABLE}
 */
public record SourceComments(long table, Map<Integer, String> byNumber) {
  public static final int TABLE = 0;

  /** The comments of one table are cut to this many characters in all, to fit in a notice. */
  private static final int MOST_CHARACTERS = 1 << 20;

  private static final String QUERY =
      """
      SELECT objoid::int8, objsubid, %s FROM (
        SELECT objoid, objsubid, description, sum(length(description)) OVER each AS total, count(*) OVER each AS count
          FROM pg_description WHERE classoid = 'pg_class'::regclass AND objoid >= 16384 AND objsubid >= 0
           AND objoid IN (SELECT unnest(?::int8[])::oid) WINDOW each AS (PARTITION BY objoid)) comments
      """
          .formatted(
              StoredText.of(
                  "CASE WHEN total > %1$d THEN left(description, %1$d / count::int) ELSE description END"
                      .formatted(MOST_CHARACTERS)));

  private record Row(long table, int number, String text) {}

  /** Returns the comments of each of these tables, also of those that have none. */
  public static Map<Long, SourceComments> read(Connection connection, Collection<Long> tables)
      throws SQLException {
    Map<Long, SourceComments> found = new HashMap<>();
    tables.forEach(table -> found.put(table, new SourceComments(table, new HashMap<>())));
    for (Row row :
        Queries.list(
            connection,
            QUERY,
            each -> new Row(each.getLong(1), each.getInt(2), StoredText.read(each, 3)),
            (Object) tables.stream().mapToLong(Long::longValue).toArray())) {
      found
          .computeIfAbsent(row.table(), table -> new SourceComments(table, new HashMap<>()))
          .byNumber()
          .put(row.number(), row.text());
    }
    return found;
  }

  /** Returns ASCII, since a notice with a character that cannot be converted costs a snapshot. */
  String encode() {
    return Base64.getEncoder().encodeToString(Json.bytes(this));
  }

  public static SourceComments decode(String encoded) {
    return Json.read(Base64.getDecoder().decode(encoded), SourceComments.class);
  }
}
