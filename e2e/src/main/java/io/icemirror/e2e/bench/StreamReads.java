package io.icemirror.e2e.bench;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.runtime.Clock;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.result.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.warehouse.DuckDbConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a stream of the same changes on a table, and on one ten times larger. */
final class StreamReads {
  private static final int CHANGES = 1_000;
  private static final int READS = 21;
  private static final List<String> TABLES = List.of("small", "large");

  private StreamReads() {}

  static List<Figure> measure(Rig rig) throws Exception {
    int rows = Math.max(CHANGES, rig.rows(1_000_000));
    Workload.createAccounts(rig, "app.small", rows);
    Workload.createAccounts(rig, "app.large", 10 * rows);
    try (Subject mirror = new Subject(rig, Subject.Settings.of("app.*"))) {
      mirror.startAndWait();
      for (String table : TABLES) {
        mirror.command("sql", "CREATE STREAM %s_feed ON TABLE app.%1$s".formatted(table));
        int stride = (table.equals("small") ? rows : 10 * rows) / CHANGES;
        rig.execute(
            "UPDATE app.%s SET balance = balance + 1 WHERE id IN (SELECT generate_series(1, %s) * %s)"
                .formatted(table, CHANGES, stride));
      }
      mirror.catchUp();
      mirror.stop();
      List<Double> millis = medianMillis(mirror);
      return List.of(
          Figure.of("rows of the small table", rows),
          Figure.of("changes in the stream", CHANGES),
          Figure.of("milliseconds on the small table", millis.get(0)),
          Figure.of("milliseconds on the large table", millis.get(1)),
          Figure.of("times as long", millis.get(1) / millis.get(0)).goalAtMost(1.5));
    }
  }

  /** Times the statement alone, since starting a process would hide any difference. */
  private static List<Double> medianMillis(Subject mirror) throws InterruptedException {
    DuckDbConfig config =
        new DuckDbConfig(mirror.target().toString(), ApplyConfig.every(Duration.ofHours(1)));
    Map<String, List<Double>> millis = new LinkedHashMap<>();
    try (SqlTarget target =
        config.create(
            mirror.lake().metaLog().refresh().mirror(), mirror.lake().config(), Clock.SYSTEM)) {
      for (int read = 0; read < READS; read++) {
        for (String table : TABLES) {
          // A new session has none of the database in memory.
          try (SqlSession session = target.openSql()) {
            Counter counter = new Counter();
            long start = System.nanoTime();
            session.execute(SqlText.of("SELECT * FROM " + table + "_feed"), counter);
            millis
                .computeIfAbsent(table, first -> new ArrayList<>())
                .add(1000 * Rig.secondsSince(start));
            if (counter.rows != 2 * CHANGES) {
              throw new IllegalStateException(
                  "The stream has %d rows for %d updates".formatted(counter.rows, CHANGES));
            }
          }
        }
      }
    }
    return millis.values().stream().map(all -> Figure.quantile(all, 0.5)).toList();
  }

  private static final class Counter implements RowSink {
    private int rows;

    @Override
    public void begin(List<Field> fields) {}

    @Override
    public void row(List<@Nullable Object> values) {
      rows++;
    }

    @Override
    public void end() {}
  }
}
