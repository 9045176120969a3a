package io.icemirror.warehouse;

import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.maintenance.Publisher;
import io.icemirror.testkit.contract.HandTable;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Values that DuckDB holds equal, or that its driver cannot read. */
class ExactValuesTest extends ScriptTestBase {
  @Test
  void rowIsDeletedThoughItsBlockHasLostTheSignOfZero() throws InterruptedException {
    HandTable keyless =
        shop.log().create("keyless", "tag string", "x double", "r float", "l double[]");
    HandTable keyed = shop.log().create("keyed", "tag string key", "x double key");
    keyless
        .insert("a", 0.0, 0f, List.of(0.0))
        .insert("b", -0.0, -0f, List.of(-0.0))
        .insert("b", 0.0, 0f, List.of(0.0))
        .insert("c", -0.0, 0f, List.of());
    keyed.insert("a", 0.0).insert("b", -0.0).insert("c", -0.0);
    shop.apply();
    shop.sql("checkpoint; create stream s on table app.keyless");

    keyless.delete("b", -0.0).update(row("c"), "c", 0.0, 0f, List.of());
    keyed.delete("b").update(row("c"), "c", 0.0);
    shop.rig().follow();
    shop.rig().assertLive(keyless, keyed);
    shop.apply();
    shop.rig().assertMirrored(keyless, keyed);

    keyless.insert("d", -0.0, -0f, List.of());
    shop.apply();
    assertThat(shop.sql("checkpoint; select tag from app.keyless at(stream => 's') order by 1"))
        .containsExactly("a", "b", "b", "c");
  }

  @Test
  void zeroOfTheSameSignIsDeletedFirst() throws InterruptedException {
    HandTable table = shop.log().create("t", "x double", "y float");
    table.insert(1.5, 1.5f);
    for (int i = 0; i < 3; i++) {
      table.insert(0.0, 0f).insert(-0.0, 0f).insert(0.0, -0f);
    }
    shop.apply();

    table.delete(-0.0).delete(-0.0).delete(0.0, -0f).update(row(0.0, 0f), -0.0, -0f);
    shop.rig().follow();
    shop.rig().assertLive(table);
    shop.apply();
    shop.rig().assertMirrored(table);
  }

  @Test
  void streamsAndThePastKeepTheSignOfZero() throws InterruptedException {
    HandTable table = shop.log().create("t", "id int key", "x double", "l float[]");
    table.insert(1, -0.0, List.of(-0f)).insert(2, 1.5, List.of(1.5f));
    shop.apply();
    shop.sql("create stream s on table app.t");
    table.update(row(1), 1, -0.0, List.of(0f));
    shop.apply();

    assertThat(shop.sql("select * exclude (metadata$row_id) from s"))
        .containsExactlyInAnyOrder("1|-0.0|[-0.0]|DELETE|true", "1|-0.0|[0.0]|INSERT|true");
    assertThat(shop.sql("from app.t at(stream => 's')"))
        .containsExactlyInAnyOrder("1|-0.0|[-0.0]", "2|1.5|[1.5]");
  }

  @Test
  void monthAndThirtyDaysAreEqualButNotOneRow() throws InterruptedException, IOException {
    HandTable table = shop.log().create("t", "span interval", "l interval[]");
    table
        .insert("1 mon", List.of("1 mon"))
        .insert("30 days", List.of("1 mon"))
        .insert("1 mon", List.of("30 days"))
        .insert("-1 days +1000000000:00:00", null);
    shop.apply();
    assertThat(
            shop.sql(
                "create stream s on table app.t; select count(*) from app.t where span = '720 hours'"))
        .containsExactly("3");

    table.delete("30 days").update(row("1 mon", List.of("30 days")), "720:00:00", List.of());
    shop.rig().follow();
    String spans =
        "select string_agg(concat_ws(' ', span, l), '; ' order by span::text) from app.\"t$live\"";
    String expected = "-1 day 1000000000:00:00; 1 month [1 month]; 720:00:00 []";
    try (PlainClient client = new PlainClient(shop.rig().folder().resolve("shop.duckdb"), spans)) {
      assertThat(client.answer()).isEqualTo(expected);
    }
    shop.apply();
    assertThat(shop.sql(spans.replace("$live", ""))).containsExactly(expected);
    assertThat(shop.changes("s"))
        .containsExactlyInAnyOrder(
            "30 days|[1 month]|DELETE|false",
            "1 month|[30 days]|DELETE|true",
            "720:00:00|[]|INSERT|true");
  }

  @Test
  void endsOfTimeArriveAndPrintAsInPostgres() throws InterruptedException {
    HandTable table =
        shop.log()
            .create(
                "t",
                "d date key",
                "t time",
                "s timestamp",
                "z timestamptz",
                "ts time[]",
                "ss timestamp[]");
    long ides = -735160L * 86_400_000_000L + 500_000;
    long midnight = 86_400_000_000L;
    table.insert(
        Integer.MAX_VALUE,
        midnight,
        Long.MAX_VALUE,
        Long.MAX_VALUE,
        List.of(midnight),
        List.of(Long.MAX_VALUE, ides));
    shop.log().commit();
    table.insert(-Integer.MAX_VALUE, 0, -Long.MAX_VALUE, -Long.MAX_VALUE, List.of(0), List.of());
    shop.log().commit();
    table.insert(-735160, null, ides, ides, null, null);
    table.insert(2145042905, null, Long.MAX_VALUE - 1, Long.MAX_VALUE - 1, null, null);
    shop.log().commit();
    for (int i = 0; i < 8; i++) {
      table.insert(i, null, null, null, null, null);
      shop.log().commit();
      table.delete(i);
      shop.log().commit();
    }
    shop.log().keepHouse();
    assertThat(shop.log().state().table(table.id()).files())
        .as("files after compaction")
        .hasSize(1);
    new Publisher(shop.log().lake()).publish(shop.log().state());
    shop.apply();

    for (String relation : List.of("app.t", "app.\"t$changes\"")) {
      assertThat(
              shop.sql(
                  "select d, t, s, z, ts, ss from "
                      + relation
                      + " where year(d) is distinct from 1970 order by d"))
          .containsExactly(
              "-infinity|00:00:00|-infinity|-infinity|[00:00:00]|[]",
              "0044-03-15 BC|null|0044-03-15 00:00:00.5 BC|0044-03-15 00:00:00.5+00 BC|null|null",
              "5874897-12-31|null|294247-01-10 04:00:54.775806|294247-01-10 04:00:54.775806+00|null|null",
              "infinity|24:00:00|infinity|infinity|[24:00:00]|[infinity, 0044-03-15 00:00:00.5 BC]");
      for (String condition :
          List.of(
              "d = 'infinity'",
              "d = '-infinity'",
              "t = '24:00'",
              "s = 'infinity'",
              "z = '-infinity'",
              "s > '290000-01-01' and isfinite(s)")) {
        assertThat(shop.sql("select count(*) from " + relation + " where " + condition))
            .as(condition)
            .containsExactly("1");
      }
    }
  }

  @Test
  void defaultsOfNewColumnsMayBeAnyTime() throws InterruptedException {
    HandTable table = shop.log().create("t", "id int key").insert(1);
    shop.apply();
    table.addColumn("a", "date", "0044-03-15 BC");
    table.addColumn("b", "timestamptz", "0044-03-15 10:00:00+00 BC");
    table.addColumn("c", "timestamptz", "-infinity");
    table.addColumn("d", "time", "24:00:00");
    table.addColumn("e", "interval", "-1 mons +2 days");
    shop.apply();

    for (String relation : List.of("app.t", "app.\"t$changes\"")) {
      assertThat(shop.sql("set Calendar = 'japanese'; select a, b, c, d, e from " + relation))
          .containsExactly(
              "0044-03-15 BC|0044-03-15 10:00:00+00 BC|-infinity|24:00:00|-1 month 2 days");
    }
  }
}
