package io.icemirror.core.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Scene;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.SchemaChange;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.model.TableLog.Event;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TableState;
import io.icemirror.core.plan.Supersession;
import io.icemirror.core.storage.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Compaction and expiry, at random moments, against a log that has had neither. */
class HistoryPropertiesTest {
  private static final Duration RETENTION = Duration.ofMillis(400);

  @Property(tries = 40, seed = "1", shrinking = ShrinkingMode.OFF)
  void housekeepingChangesNothingThatAReaderOfTheRetainedHistorySees(@ForAll long seed) {
    Simulation simulation = new Simulation(new Random(seed));
    for (int step = 0; step < 400; step++) {
      simulation.capture();
      if (step % 10 == 9) {
        simulation.housekeep();
        simulation.check();
      }
    }
    LogState state = simulation.kept;
    assertThat(Json.read(Json.write(state), LogState.class)).isEqualTo(state);
  }

  @Property(tries = 5, seed = "2", shrinking = ShrinkingMode.OFF)
  void theHistoryOfABusyTableStaysShortWhileNothingMayExpire(@ForAll long seed) {
    Simulation simulation = new Simulation(new Random(seed));
    int longest = 0;
    for (int step = 0; step < 5000; step++) {
      simulation.keep(simulation.change(0));
      simulation.compact(Duration.ofDays(1));
      simulation.keep(
          new Operation.Collected(
              simulation.kept.garbage().stream().map(LogState.Garbage::path).toList()));
      longest = Math.max(longest, simulation.kept.table(1).events().size());
    }
    assertThat(longest).isLessThan(40);
  }

  /** A row is its commit LSN, which is unique, with the entry that committed it. */
  private record Row(long position, long lsn) {}

  private static final class Simulation {
    private final Random random;
    private final Map<Long, List<Row>> rows = new HashMap<>();
    private final Set<String> committed = new HashSet<>();
    private LogState whole = LogState.empty("id", "shop");
    private LogState kept = whole;
    private TableShape shape = Scene.shape("orders");
    private long lsn = 1;
    private long held;

    Simulation(Random random) {
      this.random = random;
      append(start());
      append(new Operation.Emptied(1, 0, true));
    }

    private Operation start() {
      return new Operation.Defined(
          1, List.of(new SchemaChange(SchemaChange.Kind.TABLE_ADDED, "")), shape);
    }

    void capture() {
      TableState table = whole.table(1).current();
      long part = random.nextInt(5) / 4;
      TableState.Part state = table.parts().get(part);
      int choice = random.nextInt(150);
      if (!table.mirrored()) {
        shape = shape.withTarget(shape.target());
        append(choice < 50 ? new Operation.Defined(1, List.of(), shape) : start());
      } else if (state != null && state.wanted() && choice < 15) {
        long at = lsn - random.nextInt(4);
        append(
            new Operation.SnapshotDone(
                1, part, state.wantedAt(), at, List.of(file(part, List.of(new Row(0, -lsn++))))));
      } else if (state == null || choice == 0) {
        append(
            random.nextBoolean()
                ? new Operation.Emptied(1, part, false)
                : new Operation.SnapshotWanted(1, part, random.nextBoolean(), ""));
      } else if (choice == 1) {
        shape = shape.withTarget(shape.target());
        append(new Operation.Defined(1, List.of(), shape));
      } else if (choice == 2) {
        append(
            random.nextBoolean()
                ? new Operation.PartRemoved(1, part)
                : Operation.Ended.of(1, false));
      } else {
        append(change(part));
      }
    }

    Operation change(long part) {
      long position = kept.position() + 1;
      return new Operation.Changed(
          1, file(part, List.of(new Row(position, lsn++), new Row(position, lsn++))));
    }

    private LogFile file(long part, List<Row> content) {
      long id = rows.size() + 1;
      rows.put(id, content);
      committed.add("f" + id);
      Row first = content.get(0);
      Row last = content.get(content.size() - 1);
      return new LogFile(
          id,
          "f" + id,
          part,
          shape.version(),
          content.size(),
          0,
          100 + 10L * content.size(),
          first.lsn(),
          last.lsn(),
          0,
          List.of(),
          0,
          null,
          0);
    }

    private void append(Operation operation) {
      whole = after(whole, List.of(operation));
      keep(operation);
    }

    void keep(Operation operation) {
      kept = after(kept, List.of(operation));
    }

    /** Time is the position. */
    private static LogState after(LogState state, List<Operation> operations) {
      long position = state.position() + 1;
      return state.after(new Entry(position, 0, position, 0, 0, operations));
    }

    void housekeep() {
      compact(RETENTION);
      held = Math.max(held, kept.position() - random.nextInt(200));
      Retention.due(kept.table(1), kept.position() - random.nextInt(100), held)
          .ifPresent(this::keep);
      assertThat(Retention.due(kept.table(1), 0, held)).isEmpty();
      while (whole.position() < kept.position()) {
        whole = after(whole, List.of());
      }
    }

    void compact(Duration retention) {
      for (List<Event> group : Compaction.groups(kept.table(1), retention, file -> false)) {
        List<LogFile> files = group.stream().map(Compaction::file).toList();
        List<Long> ids = files.stream().map(LogFile::id).toList();
        assertThat(Compaction.mergeable(kept.table(1), ids)).isTrue();
        List<Row> content = ids.stream().flatMap(id -> rows.get(id).stream()).toList();
        long first = content.get(0).position();
        assertThat(content.get(content.size() - 1).position() - first)
            .isLessThanOrEqualTo(retention.toMillis() / 4);
        LogFile sum = file(files.get(0).part(), content);
        keep(
            new Operation.Compacted(
                1,
                ids,
                new LogFile(
                    sum.id(),
                    sum.path(),
                    sum.part(),
                    files.get(0).shapeVersion(),
                    sum.rows(),
                    0,
                    sum.bytes(),
                    sum.firstCommitLsn(),
                    sum.lastCommitLsn(),
                    0,
                    List.of(),
                    first,
                    null,
                    0)));
      }
    }

    void check() {
      TableLog all = whole.table(1);
      TableLog log = kept.table(1);
      assertThat(log.expiredThrough()).isLessThanOrEqualTo(held);
      assertThat(log.dataVersion()).isEqualTo(all.dataVersion());
      assertThat(log.events()).extracting(Event::position).isSorted();
      for (long position :
          List.of(Math.max(1, held), (held + kept.position() + 1) / 2, kept.position())) {
        assertThat(log.at(position)).isEqualTo(all.at(position));
      }
      for (long part = 0; part < 2; part++) {
        assertThat(story(log, part, held)).isEqualTo(story(all, part, held));
        TableState.Part state = all.current().parts().get(part);
        if (state != null
            && state.wanted()
            && all.current().mirrored()
            && state.wantedAt() >= lastStart(all)) {
          assertThat(log.expiredThrough()).isLessThanOrEqualTo(state.wantedAt());
        }
      }
      if (Supersession.of(log).complete()) {
        assertThat(unsuperseded(log)).isEqualTo(contents(all));
      }
      List<String> named =
          Stream.concat(
                  log.files().stream().map(LogFile::path),
                  kept.garbage().stream().map(LogState.Garbage::path))
              .toList();
      assertThat(named).as("each file is in the history or garbage").hasSameSizeAs(committed);
      assertThat(new HashSet<>(named)).isEqualTo(committed);
    }

    /** A table that comes back is copied anew, whatever it was waiting for when it left. */
    private static long lastStart(TableLog log) {
      return log.events().stream()
          .filter(
              event -> event.operation() instanceof Operation.Defined defined && defined.starts())
          .mapToLong(Event::position)
          .max()
          .orElseThrow();
    }

    /**
     * Returns one part's rows after a position, with the other operations on it in their places.
     */
    private List<Object> story(TableLog log, long part, long after) {
      List<Object> story = new ArrayList<>();
      for (Event event : log.events()) {
        if (event.operation() instanceof Operation.Changed changed) {
          if (changed.file().part() == part) {
            rows.get(changed.file().id()).stream()
                .filter(row -> row.position() > after)
                .forEach(story::add);
          }
        } else if (event.position() > after && event.part().orElse(part) == part) {
          story.add(event);
        }
      }
      return story;
    }

    private Set<Row> unsuperseded(TableLog log) {
      Map<Long, Long> before = Supersession.of(log).beforeLsn();
      return log.files().stream()
          .flatMap(
              file ->
                  rows.get(file.id()).stream()
                      .filter(row -> row.lsn() >= before.getOrDefault(file.id(), Long.MIN_VALUE)))
          .collect(Collectors.toSet());
    }

    /** Plays the whole history forward. */
    private Set<Row> contents(TableLog log) {
      Map<Long, List<Row>> parts = new HashMap<>();
      for (Event event : log.events()) {
        if (event.operation() instanceof Operation.Emptied emptied) {
          parts.remove(emptied.part());
        } else if (event.operation() instanceof Operation.PartRemoved removed) {
          parts.remove(removed.part());
        } else if (event.operation() instanceof Operation.SnapshotDone done) {
          parts
              .getOrDefault(done.part(), new ArrayList<>())
              .removeIf(row -> row.position() <= done.wantedAt() || row.lsn() < done.lsn());
        }
        event
            .files()
            .forEach(
                file ->
                    parts
                        .computeIfAbsent(file.part(), part -> new ArrayList<>())
                        .addAll(rows.get(file.id())));
      }
      return parts.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    }
  }
}
