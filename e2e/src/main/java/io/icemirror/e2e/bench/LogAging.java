package io.icemirror.e2e.bench;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.warehouse.DuckDbConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares a log of few batches with the same log after many. */
final class LogAging implements AutoCloseable {
  private static final Duration BATCH_INTERVAL = Duration.ofSeconds(5);
  private static final int BATCHES_PER_APPLY = 24;
  private static final int BATCHES_PER_UPKEEP = 12;

  /** Spans whole cycles of the meta log's upkeep and of compaction, and is counted in the age. */
  private static final int MEASURED_BATCHES = 96;

  private static final int PENDING_BATCHES = 6;
  private static final int YOUNG = 200;

  private record Sample(long batches, double commit, double start, double live, long files) {}

  private final Path folder;
  private final LogConfig config;
  private final DuckDbConfig target;
  private SyntheticMirror mirror;

  private LogAging(Path folder, long batches) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.config =
        new LogConfig(
            folder.resolve("lake").toString(), BATCH_INTERVAL, Duration.ofDays(7), Map.of());
    this.target =
        new DuckDbConfig(
            folder.resolve("target.duckdb").toString(), ApplyConfig.every(Duration.ofDays(1)));
    this.mirror =
        new SyntheticMirror(
            config, target, System.currentTimeMillis() - BATCH_INTERVAL.toMillis() * batches);
  }

  static List<Figure> measure(Rig rig) throws IOException, InterruptedException {
    long oldest = rig.scaled(20_000, YOUNG + 2 * MEASURED_BATCHES);
    Sample young;
    Sample old;
    long halfway;
    try (LogAging few = new LogAging(rig.folder().resolve("young"), YOUNG);
        LogAging many = new LogAging(rig.folder().resolve("old"), oldest)) {
      many.grow((YOUNG + oldest) / 2 - MEASURED_BATCHES);
      halfway = sample(List.of(many)).get(0).files();
      many.grow(oldest - MEASURED_BATCHES);
      few.grow(YOUNG - MEASURED_BATCHES);
      List<Sample> samples = sample(List.of(few, many));
      young = samples.get(0);
      old = samples.get(1);
    }
    List<Figure> figures = new ArrayList<>();
    figures.add(Figure.of("batches of the young log", young.batches()));
    figures.add(Figure.of("batches of the old log", old.batches()));
    figures.addAll(compare("a commit", young.commit(), old.commit()));
    figures.addAll(compare("a start", young.start(), old.start()));
    figures.addAll(compare("a query on $live", young.live(), old.live()));
    figures.add(Figure.of("files of the young log", young.files()));
    figures.add(Figure.of("files halfway", halfway));
    figures.add(Figure.of("files of the old log", old.files()));
    figures.add(
        Figure.of("times as many as halfway", old.files() / (double) halfway).goalAtMost(1.1));
    return figures;
  }

  private static List<Figure> compare(String what, double young, double old) {
    return List.of(
        Figure.of("milliseconds for " + what + ", young", young),
        Figure.of("milliseconds for " + what + ", old", old),
        Figure.of("times as long for " + what, old / young).goalAtMost(1.5));
  }

  private void grow(long batches) throws InterruptedException {
    while (mirror.batches() < batches) {
      batch();
      if (mirror.batches() % BATCHES_PER_APPLY == 0) {
        mirror.apply();
      }
    }
  }

  private Duration batch() {
    Duration commit = mirror.batch();
    if (mirror.batches() % BATCHES_PER_UPKEEP == 0) {
      mirror.keepHouse();
    }
    return commit;
  }

  /**
   * Measures at several moments, since each cost has a cycle of its own. The logs take turns, so
   * that they meet the same compiled code and the same load on the machine.
   */
  private static List<Sample> sample(List<LogAging> logs) throws IOException, InterruptedException {
    List<List<Sample>> moments = logs.stream().<List<Sample>>map(log -> new ArrayList<>()).toList();
    for (int round = 0; round < MEASURED_BATCHES / PENDING_BATCHES; round++) {
      for (int i = 0; i < logs.size(); i++) {
        moments.get(i).add(logs.get(i).moment());
      }
    }
    return moments.stream()
        .map(
            all ->
                new Sample(
                    all.get(all.size() - 1).batches(),
                    all.stream().collect(Collectors.averagingDouble(Sample::commit)),
                    Figure.quantile(all.stream().map(Sample::start).toList(), 0.5),
                    Figure.quantile(all.stream().map(Sample::live).toList(), 0.5),
                    Math.round(all.stream().collect(Collectors.averagingLong(Sample::files)))))
        .toList();
  }

  private Sample moment() throws IOException, InterruptedException {
    mirror.apply();
    Duration commits = Duration.ZERO;
    for (int i = 0; i < PENDING_BATCHES; i++) {
      commits = commits.plus(batch());
    }
    mirror.refresh();
    List<Double> queries = new ArrayList<>();
    for (SyntheticMirror.Answer answer :
        mirror.query("SELECT sum(amount) FROM app.\"t1$live\"", 5)) {
      if (answer.value() != mirror.batches() * SyntheticMirror.UPDATES) {
        throw new IllegalStateException(
            "After %d batches $live sums to %d".formatted(mirror.batches(), answer.value()));
      }
      queries.add(millis(answer.time()));
    }
    Duration start = restart();
    try (Stream<Path> all = Files.walk(Path.of(config.location()))) {
      return new Sample(
          mirror.batches(),
          millis(commits) / PENDING_BATCHES,
          millis(start),
          Figure.quantile(queries, 0.5),
          all.filter(Files::isRegularFile).count());
    }
  }

  /** Times a start, up to the point at which the change logs and the views are current. */
  private Duration restart() throws InterruptedException {
    mirror.close();
    long start = System.nanoTime();
    mirror = new SyntheticMirror(config, target, mirror.now());
    mirror.publish();
    mirror.refresh();
    return Duration.ofNanos(System.nanoTime() - start);
  }

  @Override
  public void close() {
    mirror.close();
  }

  private static double millis(Duration time) {
    return time.toNanos() / 1e6;
  }
}
