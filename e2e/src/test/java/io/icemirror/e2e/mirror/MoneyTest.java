package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.icemirror.core.model.TableName;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.testkit.postgres.TestPostgres;
import org.junit.jupiter.api.Test;

/** An amount means what the database's {@code lc_monetary} says. */
class MoneyTest {
  private static final String AMOUNTS =
      "SELECT price::text, list::text, fee::text, added::text FROM app.t ORDER BY id";

  @Test
  void amountsHaveTheDatabasesScaleAndFollowAChangeOfIt() {
    try (TestPostgres server = TestPostgres.launch()) {
      assumeTrue(server.addLocales("ja_JP", "ar_KW"), "This machine has no sources of locales");
      try (TestMirror mirror = new TestMirror(server)) {
        mirror.write("ALTER DATABASE " + mirror.name() + " SET lc_monetary = 'ja_JP.UTF-8'");
        mirror.write(
            """
            CREATE DOMAIN app.fee AS money;
            CREATE TYPE app.line AS (amount money);
            CREATE TABLE app.t (id int PRIMARY KEY, price money, list money[], fee app.fee);
            CREATE TABLE app.lines (line app.line);
            CREATE TABLE app.plain AS SELECT 1 AS n;
            INSERT INTO app.t VALUES (1, 1500, '{-2}', 3);
            INSERT INTO app.lines VALUES (ROW(15));
            ALTER ROLE postgres SET lc_monetary = 'C';
            """);
        mirror.startAndCatchUp();
        // These sessions count in cents, so 0.98 is 98 yen.
        mirror.write(
            """
            INSERT INTO app.t VALUES (2, -0.98, '{0.04}', 0.05);
            INSERT INTO app.lines VALUES (ROW(0.15)), (ROW(0.16));
            DELETE FROM app.lines WHERE ctid = '(0,1)';
            ALTER TABLE app.t ADD added money DEFAULT '0.07';
            ALTER TABLE app.lines ADD other app.line DEFAULT '(0.08)';
            CREATE TABLE app.made AS SELECT 0.09::money AS price;
            """);
        mirror.catchUp();
        assertThat(mirror.query(AMOUNTS)).containsExactly("1500|[-2]|3|7", "-98|[4]|5|7");
        assertThat(mirror.query("SELECT price::text FROM app.made")).containsExactly("9");
        assertThat(mirror.query("SELECT * FROM app.lines"))
            .containsExactlyInAnyOrder("(￥15)|(￥8)", "(￥16)|(￥8)");

        long before = mirror.state().position();
        server
            .database("postgres")
            .execute("ALTER SYSTEM SET lc_monetary = 'ar_KW.UTF-8'", "SELECT pg_reload_conf()");
        mirror.write("ALTER DATABASE " + mirror.name() + " RESET lc_monetary");
        mirror.catchUp();
        assertThat(mirror.query(AMOUNTS))
            .containsExactly("1.500|[-0.002]|0.003|0.007", "-0.098|[0.004]|0.005|0.007");
        assertThat(mirror.query("SELECT line FROM app.lines ORDER BY 1"))
            .satisfiesExactly(
                line -> assertThat(line).contains("0.015"),
                line -> assertThat(line).contains("0.016"));
        assertThat(mirror.copiedSince(before)).doesNotContain(new TableName("app", "plain"));
      }
    }
  }
}
