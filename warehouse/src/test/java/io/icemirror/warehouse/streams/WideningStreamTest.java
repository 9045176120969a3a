package io.icemirror.warehouse.streams;

import static io.icemirror.testkit.contract.HandTable.UNCHANGED;
import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.testkit.contract.HandTable;
import io.icemirror.warehouse.ScriptTestBase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A column's new type or comment changes no row of a stream. */
class WideningStreamTest extends ScriptTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"keyed", "keyless", "keep"})
  void streamsShowOnlyRealChanges(String identity) throws InterruptedException {
    HandTable table =
        shop.log()
            .create("t", identity.equals("keyless") ? "id decimal" : "id decimal key", "n decimal");
    if (identity.equals("keep")) {
      table.setKey(false, 0);
    }
    table.insert("1", "1.5").insert("2", "100").insert("3", "0");
    shop.apply();
    shop.sql(
        """
        create stream s on table app.t; create stream appended on table app.t append_only = true;
        create view v as select n from app.t where id is not null; create stream of_view on view v;
        create index by_n on app.t (n)""");
    table.insert("4", "4").update(row("1"), "1", "2.5");
    shop.apply();

    table.rescale(1, "decimal(38,20)");
    table
        .insert("5", "0.00000000000000000001")
        .update(row("2"), "2", identity.equals("keep") ? UNCHANGED : "100");
    shop.apply();
    table.widenToText(0, String::valueOf);
    table.widenToText(1, String::valueOf);
    table.delete("4").insert("NaN", "NaN").wantSnapshot(0, false);
    table.snapshot(0);
    shop.apply();

    List<String> changes =
        List.of(
            "1|1.5|DELETE|true",
            "1|2.5|INSERT|true",
            "5|0.00000000000000000001|INSERT|false",
            "NaN|NaN|INSERT|false");
    assertThat(shop.changes("s")).isEqualTo(changes);
    assertThat(shop.changes("app.t changes(information => default) at(stream => 's')"))
        .isEqualTo(changes);
    assertThat(shop.sql("select n from appended order by id"))
        .containsExactly("4", "0.00000000000000000001", "NaN");
    assertThat(shop.sql("select n, metadata$action from of_view order by all"))
        .containsExactly("0.00000000000000000001|INSERT", "1.5|DELETE", "2.5|INSERT", "NaN|INSERT");
    assertThat(shop.sql("from app.t at(stream => 's') order by id"))
        .containsExactly("1|1.5", "2|100", "3|0");
    assertThat(shop.sql("select index_name from duckdb_indexes()")).containsExactly("by_n");
  }

  @Test
  void rowIdsOutlastTheWideningOfTheKey() throws InterruptedException {
    HandTable table =
        shop.log().create("t", "n decimal key", "z timestamptz key", "i interval key");
    shop.apply();
    shop.sql("create stream s on table app.t");
    table
        .insert("1.5", -735160L * 86_400_000_000L, "-1 mons +2 days")
        .insert("100", Long.MAX_VALUE, "00:00:00");
    shop.apply();
    String ids = "select metadata$row_id from s order by 1";
    List<String> first = shop.sql(ids);

    table.rescale(0, "decimal(38,20)");
    table.insert("0.00000000000000000001", 0, "1 day");
    shop.apply();
    List<String> second = shop.sql(ids);
    assertThat(second).hasSize(3).doesNotHaveDuplicates().containsAll(first);

    List.of(0, 1, 2).forEach(column -> table.widenToText(column, String::valueOf));
    shop.apply();
    assertThat(shop.sql(ids)).isEqualTo(second);
  }

  @Test
  void rewriteThatKeepsTheValuesShowsNothing() throws InterruptedException {
    HandTable table =
        shop.log().create("t", "id int key", "wide string", "span string", "n decimal(10,2)");
    table.insert(1, "950.500000000000000", "-1 mons +2 days", "1.5");
    shop.apply();
    shop.sql("create stream s on table app.t");

    table.rewriteColumn(1, "decimal", text -> "950.5");
    table.rewriteColumn(2, "interval", text -> text);
    table.rewriteColumn(3, "decimal", number -> number);
    table.wantSnapshot(0, true);
    table.widenToText(3, String::valueOf);
    table.snapshot(0);
    shop.apply();

    assertThat(shop.changes("s")).isEmpty();
  }

  @Test
  void commentLeavesStreamsAndUsersObjectsAlone() throws InterruptedException {
    HandTable orders = orders();
    shop.sql(
        """
        alter table app.orders add primary key (id); create index by_name on app.orders (name);
        create table app.notes (id int references app.orders (id));
        comment on column app.orders.id is 'mine'; create stream s on table app.orders""");
    String objects =
        "select count(*) from duckdb_constraints() union all select count(*) from duckdb_indexes()";
    List<String> before = shop.sql(objects);

    orders.comment("of the table", null, "of the name");
    orders.insert(3, "c");
    shop.apply();

    assertThat(shop.sql(objects)).isEqualTo(before);
    assertThat(shop.sql("select comment from duckdb_columns() where table_name = 'orders'"))
        .containsExactly("mine", "of the name");
    assertThat(shop.changes("s")).containsExactly("3|c|INSERT|false");
  }
}
