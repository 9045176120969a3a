package io.icemirror.warehouse.streams;

import static io.icemirror.testkit.contract.HandTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableShape;
import io.icemirror.testkit.contract.HandTable;
import io.icemirror.testkit.contract.RandomSource;
import io.icemirror.warehouse.ScriptTestBase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * After any changes and any consumption points, what is kept up from a stream equals its source.
 */
class StreamPropertyTest extends ScriptTestBase {
  private static final String MERGE =
      """
      merge into copy_%1$s c using (
        select * from feed_%1$s where not (metadata$action = 'DELETE' and metadata$isupdate)) f
      on c.row_id = f.metadata$row_id
      when matched and metadata$action = 'DELETE' then delete
      when matched then update set c.id = f.id, c.ref = f.ref, c.v = f.v
      when not matched then insert values (f.metadata$row_id, f.id, f.ref, f.v);
      """;

  /** {@code -Dicemirror.seeds=N} runs more. */
  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("icemirror.seeds", 2));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void tablesMergedFromStreamsEqualTheirTableOrView(int seed) throws Exception {
    Random random = new Random(seed);
    HandTable left = shop.log().create("l", "id int key", "ref int", "v int");
    HandTable right = shop.log().create("r", "id int key", "ref int", "v int");
    right.setKey(seed % 2 == 0, 0);
    shop.apply();
    Map<String, String> sources =
        Map.of("plain", "table app.l", "joined", "view joined", "chained", "table copy_plain");
    shop.sql(
        """
        create view joined as select l.id, r.id as ref, l.v + r.v as v
          from app.l join app.r on l.ref = r.ref where l.v > 0
          union all select id, -1, v from app.r""");
    List<String> names = List.of("plain", "joined", "chained");
    for (String name : names) {
      shop.sql(
          "create table copy_%s (row_id text, id int, ref int, v int); create stream feed_%1$s on %s"
              .formatted(name, sources.get(name)));
    }
    for (int round = 0; round < 12; round++) {
      for (int changes = random.nextInt(12); changes >= 0; changes--) {
        change(random.nextBoolean() ? left : right, random);
      }
      shop.apply();
      for (String name : names) {
        if (random.nextBoolean()) {
          String source = sources.get(name).split(" ")[1];
          assertThat(shop.sql(MERGE.formatted(name) + "select id, ref, v from copy_" + name))
              .as("%s in round %d", name, round)
              .containsExactlyInAnyOrderElementsOf(shop.sql("select id, ref, v from " + source));
        }
      }
    }
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void changesAddUpThroughSchemaChangesSnapshotsAndPartitions(int seed) throws Exception {
    Random random = new Random(seed * 104_729L);
    RandomSource source = new RandomSource(shop.rig(), random);
    source.settle();
    shop.apply();
    for (HandTable table : source.tables()) {
      shop.sql(
          "create stream s%s on table %s; create table seen%1$s as from %2$s"
              .formatted(table.id(), table.name()));
    }
    Map<HandTable, TableShape> shapes = new HashMap<>();
    source.tables().forEach(table -> shapes.put(table, table.shape()));
    for (int round = 0; round < 8; round++) {
      for (int batches = 1 + random.nextInt(4); batches > 0; batches--) {
        source.batch();
        if (random.nextBoolean()) {
          shop.apply();
        }
      }
      source.settle();
      shop.apply();
      for (HandTable table : source.tables()) {
        if (random.nextBoolean()) {
          assertAddsUp(table, shapes.put(table, table.shape()));
        }
      }
    }
  }

  /** Compares the columns that are the same as at the last consumption, and starts anew. */
  private void assertAddsUp(HandTable table, TableShape before) throws InterruptedException {
    String columns =
        table.shape().columns().stream()
            .filter(before.columns()::contains)
            .map(Column::name)
            .collect(Collectors.joining(", "));
    assertThat(
            shop.sql(
                """
                create or replace table taken as from s%1$s;
                select %2$s, sum(n) from (
                  select %2$s, 1 as n from seen%1$s union all select %2$s, -1 from %3$s union all
                  select %2$s, if(metadata$action = 'INSERT', 1, -1) from taken)
                group by all having sum(n) <> 0;
                create or replace table seen%1$s as from %3$s"""
                    .formatted(table.id(), columns, table.name())))
        .as("rows of %s that the stream does not account for", table.name())
        .isEmpty();
  }

  private void change(HandTable table, Random random) {
    int id = random.nextInt(6);
    Object[] fresh = {id, random.nextInt(3), random.nextInt(4) == 0 ? null : random.nextInt(3)};
    boolean present = table.rows().stream().anyMatch(row -> row.get(0).equals(id));
    int choice = random.nextInt(30);
    if (choice == 0) {
      table.truncate(0);
    } else if (choice == 1 && !present) {
      table.insertUnseen(fresh).wantSnapshot(0, true);
      table.snapshot(0);
    } else if (choice < 6) {
      shop.log().commit();
    } else if (!present) {
      table.insert(fresh);
    } else if (choice < 14) {
      table.delete(id);
    } else {
      table.update(row(id), fresh);
    }
  }
}
