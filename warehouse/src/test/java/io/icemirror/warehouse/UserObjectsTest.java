package io.icemirror.warehouse;

import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.runtime.Faults;
import io.icemirror.testkit.contract.HandTable;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What users declare on a mirrored table stays where it can, and never stops apply. */
class UserObjectsTest extends ScriptTestBase {
  private HandTable table;

  @BeforeEach
  void mirror() throws InterruptedException {
    table = shop.log().create("t", "old int", "id int key", "n int", "v string");
    table.insert(0, 1, 10, "1").insert(0, 2, 20, "2");
    shop.apply();
  }

  @AfterEach
  void stopFaults() {
    Faults.handleWith(point -> {});
  }

  @Test
  void updatesSwapsAndSnapshotsLeaveAUniqueIndexInPlace() throws Exception {
    shop.sql("create unique index by_id on app.t (id); create unique index by_n on app.t (n)");
    List<String> before = indexes();
    table.update(row(0, 1), 0, 1, 30, "1").update(row(0, 2), 0, 2, 10, "2");
    table.update(row(0, 1), 0, 1, 20, "1");
    applyAndCompare();
    table.wantSnapshot(0, false);
    table.snapshot(0);
    applyAndCompare();
    assertThat(indexes()).isEqualTo(before);
    assertThat(shop.sql("from duckdb_tables() where table_name = 'saved_indexes'"))
        .as("signs of an index that was built again")
        .isEmpty();
  }

  @Test
  void anIndexFollowsItsColumnsAndItsTable() throws Exception {
    shop.sql(
        """
        create unique index "by ""id" on app.t (id, lower(v), (n + 1));
        comment on index app."by ""id" is 'it''s mine'""");
    table.dropColumn(0);
    table.renameColumn(1, "x");
    table.renameColumn(2, "n");
    table.renameColumn(1, "lower");
    table.widenColumn(0, "long");
    table.update(row(1), 1, 11, "1");
    applyAndCompare();
    table.rename("app", "u");
    applyAndCompare();
    table.rename("other", "w");
    applyAndCompare();
    assertThat(indexes())
        .containsExactly(
            "CREATE UNIQUE INDEX \"by \"\"id\" ON other.w(id, (lower(n)), ((lower + 1)));");
    assertThat(shop.sql("select comment from duckdb_indexes()")).containsExactly("it's mine");
    assertThat(notices()).isEmpty();

    shop.rig().restart(ApplyConfig.OnDrop.KEEP, ApplyConfig.StaleTables.WAIT);
    table.end(true);
    shop.apply();
    assertThat(indexes()).singleElement().asString().contains("w$dropped_1");
  }

  @Test
  void anIndexThatTheSourceGoesAgainstGivesWay() throws Exception {
    shop.sql(
        """
        create unique index by_n on app.t (n); create index by_old on app.t (old);
        create index by_number on app.t (cast(v as int)); create index by_id on app.t (id)""");
    table.insert(0, 3, 10, "three").dropColumn(0);
    applyAndCompare();
    assertThat(indexes())
        .containsExactly("CREATE INDEX by_id ON app.t(id);", "CREATE INDEX by_n ON app.t(n);");
    assertThat(notices())
        .hasSize(3)
        .anyMatch(text -> text.contains("by_n on app.t is no longer UNIQUE"))
        .anyMatch(text -> text.contains("by_old on app.t is dropped"))
        .anyMatch(text -> text.contains("by_number on app.t is dropped"));
  }

  @Test
  void anIndexOutlastsACrashWhileItIsAside() throws Exception {
    shop.sql("create index by_n on app.t (n)");
    table.renameColumn(2, "m");
    Faults.handleWith(
        point -> {
          if (point == Faults.Point.BEFORE_TARGET_COMMIT) {
            throw new IllegalStateException("crash");
          }
        });
    assertThatThrownBy(shop::apply).hasMessage("crash");
    assertThat(indexes()).isEmpty();
    stopFaults();
    shop.rig().restart(ApplyConfig.OnDrop.DROP, ApplyConfig.StaleTables.WAIT);
    applyAndCompare();
    assertThat(indexes()).containsExactly("CREATE INDEX by_n ON app.t(m);");
  }

  @Test
  void constraintsGiveWayOneByOneAndUsersTablesKeepAllElse() throws Exception {
    shop.sql(
        """
        alter table app.t add primary key (id);
        alter table app.t alter n set not null; alter table app.t alter v set not null;
        create table app.notes (k int primary key, t int references app.t (id),
            twice int as (k * 2), tags int[] default [1, 2], check (k > 0));
        create table app.likes (k int references app.notes (k));
        create index by_t on app.notes (t); comment on column app.notes.t is 'it''s t';
        insert into app.notes (k, t) values (7, 1); insert into app.likes values (7)""");
    table.update(row(0, 2), 0, 2, 20, null);
    applyAndCompare();
    assertThat(notices())
        .hasSize(2)
        .anyMatch(text -> text.contains("foreign keys from [app.notes] to app.t are dropped"))
        .anyMatch(text -> text.contains("v of app.t is no longer NOT NULL"));

    table.delete(0, 1);
    applyAndCompare();
    assertThat(shop.sql("select k, t, twice, len(tags) from app.notes natural join app.likes"))
        .containsExactly("7|1|14|2");
    shop.assertRefused("insert into app.likes values (8)").hasMessageContaining("foreign key");
    shop.assertRefused("insert into app.notes (k) values (0)").hasMessageContaining("CHECK");
    assertThat(shop.sql("select comment from duckdb_columns() where comment is not null"))
        .containsExactly("it's t");

    table.dropColumn(0);
    applyAndCompare();
    assertThat(indexes())
        .containsExactly(
            "CREATE INDEX by_t ON app.notes(t);", "CREATE UNIQUE INDEX \"t$key\" ON app.t(id);");
    assertThat(notices()).hasSize(3);
  }

  @Test
  void anotherFailureCostsNoObject() throws Exception {
    shop.sql(
        """
        alter table app.t add primary key (id); create unique index by_n on app.t (n);
        create table app.u (a int)""");
    table.rename("app", "u");
    shop.rig().apply();
    assertThat(shop.rig().status().error()).contains("exists");
    assertThat(indexes()).hasSize(1);
    assertThat(notices()).isEmpty();
  }

  private void applyAndCompare() throws InterruptedException {
    shop.apply();
    shop.rig().assertMirrored(table);
  }

  private List<String> indexes() throws InterruptedException {
    return shop.sql("select sql from duckdb_indexes() order by index_name");
  }

  private List<String> notices() {
    return shop.log().lake().notices().current();
  }
}
