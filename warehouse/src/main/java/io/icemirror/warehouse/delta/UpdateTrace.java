package io.icemirror.warehouse.delta;

/**
 * Finds the updates of a table that has no key. Its ids are its values, so the two halves of an
 * update differ in id; this gives the old half the id of the row that it finally became.
 */
final class UpdateTrace {
  /**
   * Among rows with equal values, a D ends the latest I that is still open, as brackets match; a D
   * that ends none removes a row from before the range. Chains of updates are then followed by
   * doubling, so that a row updated n times takes log n rounds.
   */
  private static final String BECAME =
      """
      WITH RECURSIVE numbered AS (
        SELECT icemirror$id AS id, icemirror$weight AS weight,
          icemirror$is_update AND icemirror$weight > 0 AS arrives,
          row_number() OVER (ORDER BY icemirror$order) AS seq
        FROM (%s)),
      levelled AS (
        SELECT *, coalesce(lead(arrives) OVER (ORDER BY seq), false) AS departs,
          sum(weight) OVER (PARTITION BY id ORDER BY seq) + CAST(weight < 0 AS INTEGER) AS depth
        FROM numbered),
      matched AS MATERIALIZED (
        SELECT *, lag(seq) OVER peers IS NULL AS opens, lead(seq) OVER peers AS ended_by,
          coalesce(lead(departs) OVER peers, false) AS goes_on
        FROM levelled WINDOW peers AS (PARTITION BY id, depth ORDER BY seq)),
      hop AS (
        SELECT seq AS origin, CASE WHEN goes_on THEN ended_by + 1 ELSE seq END AS reached,
          NOT goes_on AS done
        FROM matched WHERE arrives
        UNION ALL
        SELECT a.origin, b.reached, b.done FROM hop a JOIN hop b ON a.reached = b.origin
        WHERE (SELECT NOT bool_and(done) FROM hop))
      SELECT old.id AS old_id, new.id AS new_id,
        row_number() OVER (PARTITION BY old.id ORDER BY old.seq) AS copy
      FROM matched old
      JOIN (SELECT DISTINCT origin, reached FROM hop WHERE done) chain ON chain.origin = old.seq + 1
      JOIN matched new ON new.seq = chain.reached
      WHERE old.departs AND old.opens AND new.ended_by IS NULL
      """;

  private static final String RELABELLED =
      """
      SELECT d.* EXCLUDE (icemirror$copy) REPLACE (coalesce(b.new_id, d.icemirror$id) AS icemirror$id)
      FROM (SELECT *, row_number() OVER (PARTITION BY icemirror$id) AS icemirror$copy FROM (%s)) d
      LEFT JOIN (%s) b
        ON d.icemirror$weight < 0 AND b.old_id = d.icemirror$id AND b.copy = d.icemirror$copy
      """;

  private UpdateTrace() {}

  /** Takes a net difference, and the changes behind it as {@link LogRows#ordered} gives them. */
  static String paired(String difference, String changes) {
    return RELABELLED.formatted(WeightedQueries.units(difference), BECAME.formatted(changes));
  }
}
