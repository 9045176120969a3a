package io.icemirror.warehouse;

import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.runtime.Secret;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.testkit.contract.HandLog;
import io.icemirror.testkit.contract.HandTable;
import io.icemirror.testkit.contract.Harm;
import io.icemirror.testkit.contract.Rig;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only DuckDB has to do with gaps in the history: streams, time travel and local copies. */
class DamageTest extends ScriptTestBase {
  @Test
  void streamsGetFromTheSnapshotWhatAPendingFileHasLost() throws Exception {
    HandTable orders = orders();
    shop.sql(
        "create stream net on table app.orders;"
            + " create stream added on table app.orders append_only = true");
    orders.insert(3, "c").update(row(1), 1, "x");
    shop.log().commit();
    Harm.FLIPPED_BIT.doTo(shop.log(), orders, 1);
    shop.apply();
    heal(orders);
    assertThat(shop.changes("net"))
        .containsExactly("1|a|DELETE|true", "1|x|INSERT|true", "3|c|INSERT|false");
    assertThat(shop.changes("added")).containsExactly("3|c|INSERT|false");
  }

  @Test
  void aStreamRefusesADamagedFileThatWasAppliedAndComesBackWithTheSnapshot() throws Exception {
    HandTable orders = orders();
    shop.sql("create stream s on table app.orders");
    orders.insert(3, "c");
    shop.apply();
    Harm.FLIPPED_BIT.doTo(shop.log(), orders, 1);
    shop.assertRefused("from s").hasMessageContaining("does not match its checksum");
    heal(orders);
    assertThat(shop.changes("s")).containsExactly("3|c|INSERT|false");
  }

  @Test
  void liveFailsRatherThanShowAValueThatChangedAfterItsTest() throws Exception {
    HandTable orders = orders();
    orders.insert(3, "needle");
    shop.rig().follow();
    LogFile file = shop.log().state().table(orders.id()).files().get(1);
    Path path = Path.of(shop.log().lake().locate(file.path()));
    String bytes = Files.readString(path, StandardCharsets.ISO_8859_1);
    Files.writeString(path, bytes.replaceFirst("needle", "needld"), StandardCharsets.ISO_8859_1);
    shop.assertRefused("from app.\"orders$live\"").hasMessageContaining("ZSTD");
  }

  @Test
  void reloadsThatAStreamNeedsStayAndTimeTravelIntoMergedOnesIsRefused() throws Exception {
    HandTable orders = orders();
    shop.sql("create stream s on table app.orders");
    long within = 0;
    for (int id = 1; id <= 18; id++) {
      orders.truncate(0);
      orders.insert(id, "r");
      long position = shop.log().commit();
      within = id == 9 ? position : within;
    }
    shop.apply();
    long middle = within;
    Instant time =
        Instant.ofEpochMilli(
            shop.log().state().table(orders.id()).events().stream()
                .filter(event -> event.position() == middle)
                .findFirst()
                .orElseThrow()
                .time());
    shop.log().keepHouse();
    assertThat(shop.log().state().table(orders.id()).files()).hasSize(19);
    assertThat(shop.sql("create table seen as from s; select count(*) from seen"))
        .containsExactly("3");

    shop.apply();
    shop.log().keepHouse();
    assertThat(shop.log().state().table(orders.id()).files()).hasSize(3);
    orders.insert(19, "s");
    shop.apply();
    assertThat(shop.changes("s")).containsExactly("19|s|INSERT|false");
    shop.assertRefused("from app.orders at (timestamp => '" + time + "'::timestamptz)")
        .hasMessageContaining("truncated so often");
  }

  @Test
  void copiesOfARemoteLogAreFetchedAgainAndADamagedOriginalIsGivenUp(@TempDir Path folder)
      throws Exception {
    Map<String, Secret> catalog =
        Map.of(
            "uri", Secret.literal("jdbc:sqlite:" + folder.resolve("catalog")),
            "io-impl", Secret.literal(RemoteFiles.class.getName()));
    LogConfig config =
        new LogConfig(
            "remote://" + UUID.randomUUID(), Duration.ofSeconds(1), Duration.ofDays(1), catalog);
    Path database = folder.resolve("remote.duckdb");
    try (Rig rig =
        new Rig(
            folder,
            new HandLog(Rig.MIRROR, config),
            apply -> new DuckDbConfig(database.toString(), apply))) {
      HandTable table = rig.log().create("t", "id int key");
      rig.apply();
      table.insert(1);
      rig.follow();
      long id = rig.log().state().table(table.id()).files().get(0).id();
      Path copy = Path.of(database + ".files", id + ".parquet");
      Files.writeString(copy, "damaged");
      rig.apply();
      rig.assertMirrored(table);

      Files.writeString(copy, "damaged");
      await().atMost(Duration.ofMinutes(1)).until(() -> Files.size(copy) > "damaged".length());
      assertThat(rig.query("select id from app.\"t$changes\"")).containsExactly("1");
      assertThat(rig.log().giveUpReported()).isZero();

      table.insert(2);
      rig.log().commit();
      Harm.FLIPPED_BIT.doTo(rig.log(), table, 1);
      rig.apply();
      assertThat(rig.log().giveUpReported()).isEqualTo(1);
      table.snapshot(0);
      rig.apply();
      rig.assertMirrored(table);
    }
  }

  private void heal(HandTable table) throws InterruptedException {
    assertThat(shop.log().giveUpReported()).isEqualTo(1);
    table.snapshot(0);
    shop.apply();
  }
}
