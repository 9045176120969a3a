package io.icemirror.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.plan.AppliedTable;
import io.icemirror.core.plan.History;
import io.icemirror.core.plan.TableStep;
import io.icemirror.core.runtime.Clock;
import io.icemirror.duckdb.DuckDbDialect;
import io.icemirror.duckdb.ParquetFiles;
import io.icemirror.duckdb.TextCompression;
import io.icemirror.duckdb.engine.DuckDbEngine;
import io.icemirror.duckdb.engine.Lease;
import io.icemirror.targetsql.rows.LogSql;
import io.icemirror.testkit.contract.HandTable;
import io.icemirror.testkit.contract.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextCompressionTest {
  private static final int LARGE = 620_000;

  @TempDir Path folder;

  private static HandTable table(Rig rig, String name, int rows, IntFunction<String> text) {
    HandTable table = rig.log().create(name, "id int key", "v string");
    for (int id = 0; id < rows; id++) {
      table.insert(id, text.apply(id));
    }
    return table;
  }

  @Test
  void onlyALargeLoadOfUniqueTextGoesWithoutDictionaries() throws Exception {
    Path file = folder.resolve("app.duckdb");
    try (Rig rig = new Rig(folder, apply -> new DuckDbConfig(file.toString(), apply))) {
      HandTable unique = table(rig, "unique", LARGE, id -> "customer " + id);
      HandTable small = table(rig, "small", 10, id -> "customer " + id);
      table(rig, "repeating", LARGE, id -> "state number " + id % 5);
      rig.apply();

      assertThat(rig.query("SELECT count(DISTINCT v) FROM app.\"unique\""))
          .containsExactly(Integer.toString(LARGE));
      assertThat(
              rig.query(
                  "SELECT DISTINCT compression FROM pragma_storage_info('app.repeating')"
                      + " WHERE segment_type = 'VARCHAR'"))
          .containsExactly("Dictionary");
      assertThat(needsNoDictionary(rig, file, unique)).isTrue();
      assertThat(needsNoDictionary(rig, file, small)).isFalse();
    }
  }

  private static boolean needsNoDictionary(Rig rig, Path file, HandTable table) throws Exception {
    TableStep step =
        new TableStep(
            null,
            new AppliedTable(table.id(), table.shape(), 0),
            History.at(rig.log().state().table(table.id()), Long.MAX_VALUE).orElseThrow());
    LogSql log = new LogSql(DuckDbDialect.INSTANCE, new ParquetFiles(rig.log().lake(), file));
    try (Lease lease =
        new DuckDbEngine(file, true, Clock.SYSTEM).lease(Lease.Use.USER, Duration.ofMinutes(1))) {
      return TextCompression.needsNoDictionary(lease.db(), log, step);
    }
  }
}
