package io.icemirror.e2e.bench;

import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The benchmark's tables and changes, and sums of them that Postgres and DuckDB work out alike. */
final class Workload {
  static final String ACCOUNTS = "app.accounts";
  static final String ORDERS = "app.orders";

  /** Of five changes, two are inserts, two are updates of two rows each, and one is a delete. */
  static final double LOG_ROWS_A_CHANGE = 1.4;

  static final double UPSERTS_A_CHANGE = 0.8;

  private static final String ACCOUNT = "i % 97, i % 9973, encode(sha256(int4send(i)), 'hex')";

  /** Three of each, and an id, a status and a document, make thirty columns. */
  private static final String ORDER_COLUMNS =
      """
      (i * #7919 % 100000)::int AS quantity#,
      (i * #104729 % 10000000 / 100.0)::numeric(12,2) AS price#,
      CASE WHEN i % 5 > 0 THEN round(i * #31 % 100000 / 7.0, 4) END AS rate#,
      timestamptz '2024-01-01 00:00+00' + i * interval '#.123457 s' AS at#,
      date '2020-01-01' + (i % 1#00)::int AS day#,
      md5(i || '#')::uuid AS reference#,
      CASE WHEN i % 3 > 0 THEN 'customer ' || i * #37 % 50000 END AS name#,
      i / #.7::float8 AS weight#,
      i % (# + 1) = 0 AS flag#""";

  private static final String ORDER_SUMS =
      """
      sum(quantity#), sum(price#), count(rate#), sum(rate# * 10000)::bigint,
      sum(extract(microseconds FROM at#)::bigint), sum(day# - date '2020-01-01'),
      max(reference#::text), count(name#), sum(length(name#)), sum(floor(weight#)::bigint),
      sum(flag#::int)""";

  private Workload() {}

  static void createAccounts(Rig rig, String table, int rows) throws Exception {
    rig.execute("CREATE TABLE " + table + " (id int, branch int, balance int, note text)");
    insertAccounts(rig, table, 1, rows);
    settle(rig, table);
  }

  static void insertAccounts(Rig rig, String table, int first, int rows) throws SQLException {
    rig.execute(
        "INSERT INTO %s SELECT i, %s FROM (SELECT generate_series(%s, %s) AS i) s"
            .formatted(table, ACCOUNT, first, first + rows - 1));
  }

  static void createOrders(Rig rig, int rows) throws Exception {
    rig.execute(
        """
        CREATE TABLE %s AS
        SELECT i AS id, (ARRAY['new', 'paid', 'sent'])[1 + i %% 3] AS status,
               jsonb_build_object('source', i %% 1000, 'tags', jsonb_build_array('web', i %% 13)) AS details, %s
          FROM (SELECT generate_series(1::bigint, %s) AS i) s"""
            .formatted(ORDERS, thrice(ORDER_COLUMNS), rows));
    settle(rig, ORDERS);
  }

  /** Leaves no hint bits to set and no pages to write, which the first reader would pay for. */
  private static void settle(Rig rig, String table) throws Exception {
    rig.execute("ALTER TABLE " + table + " ADD PRIMARY KEY (id)", "VACUUM ANALYZE " + table);
    rig.flush();
  }

  /** Changes the accounts from {@code first} on, one in every {@code stride}, each once. */
  static void change(Rig rig, int first, int changes, int stride, int perTransaction)
      throws SQLException {
    rig.execute(
        """
        DO $$ DECLARE i int; BEGIN
          FOR n IN 0..%2$s - 1 LOOP
            i := %1$s + n * %3$s;
            IF n %% 5 < 2 THEN INSERT INTO app.accounts VALUES (-i, %5$s);
            ELSIF n %% 5 < 4 THEN UPDATE app.accounts SET balance = balance + 1 WHERE id = i;
            ELSE DELETE FROM app.accounts WHERE id = i; END IF;
            IF (n + 1) %% %4$s = 0 AND n + 1 < %2$s THEN COMMIT; END IF;
          END LOOP;
          SET LOCAL synchronous_commit = on;
        END $$"""
            .formatted(first, changes, stride, perTransaction, ACCOUNT));
  }

  static long logRows(int changes) {
    return Math.round(changes * LOG_ROWS_A_CHANGE);
  }

  static String accountSums(String relation) {
    return sums(
        """
        sum(id), sum(id % 1009 * balance), sum(branch), sum(length(note)),
        sum(ascii(substr(note, 1 + abs(id) % 64, 1)))""",
        relation);
  }

  static String orderSums() {
    return sums(
        "sum(id), sum(length(status)), sum((details ->> 'source')::int), " + thrice(ORDER_SUMS),
        ORDERS);
  }

  /** Returns a query for one string: the number of rows and these sums. */
  static String sums(String expressions, String relation) {
    return "SELECT concat_ws(' ', count(*), %s) AS sums FROM %s".formatted(expressions, relation);
  }

  private static String thrice(String template) {
    return Stream.of("1", "2", "3")
        .map(number -> template.replace("#", number))
        .collect(Collectors.joining(", "));
  }
}
