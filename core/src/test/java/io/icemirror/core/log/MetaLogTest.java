package io.icemirror.core.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Layout;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetaLogTest {
  /** How one commit to the catalog goes wrong. */
  enum Mishap {
    REFUSED,
    REPLY_LOST,
    /** The catalog's client repeats the statement, which then conflicts with its own effect. */
    TAKEN_FOR_A_CONFLICT
  }

  @TempDir Path folder;
  private Lake lake;

  @BeforeEach
  void start() {
    lake = open();
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private Lake open() {
    return Lake.create(Scene.MIRROR, Scene.config(folder));
  }

  private static List<Entry> marker(LogState state, String id) {
    return List.of(
        state.next(System.currentTimeMillis(), List.of(new Operation.Marked(id, false))));
  }

  private List<Entry> history() {
    List<Entry> entries = new ArrayList<>();
    try (Lake reader = open()) {
      reader.metaLog().read(0, entries::add);
    }
    return entries;
  }

  private BaseTable table() {
    return lake.load(lake.metaLogName()).orElseThrow();
  }

  @Test
  void followersAndLaterStartsReachTheWritersStateThroughUpkeep() {
    try (Lake eager = open();
        Lake lazy = open()) {
      LogState state = lake.metaLog().refresh();
      List<Entry> entries = new ArrayList<>();
      for (int i = 0; i < 70; i++) {
        Entry entry =
            i % 3 == 0
                ? state.next(System.currentTimeMillis(), i, i, List.of())
                : marker(state, "m" + i).get(0);
        entries.add(entry);
        state = lake.metaLog().append(state, List.of(entry));
        assertThat(eager.metaLog().refresh()).isEqualTo(state);
        if (i % 60 == 1) {
          assertThat(lazy.metaLog().refresh()).isEqualTo(state);
        }
      }
      assertThat(history()).isEqualTo(entries);
      assertThat(
              Scene.read(IcebergGenerics.read(table())).stream()
                  .filter(row -> !row.getField("kind").equals("state")))
          .as("what any Iceberg reader sees")
          .hasSize(70);
    }
  }

  @Test
  void theNumberOfFilesLevelsOff() {
    LogState state = lake.metaLog().refresh();
    int early = 0;
    for (int round = 1; round <= 12; round++) {
      for (int i = 0; i < MetaLogCompactor.INTERVAL; i++) {
        state =
            lake.metaLog()
                .append(state, List.of(state.next(System.currentTimeMillis(), List.of())));
      }
      early = round == 4 ? lake.store().list(Layout.META).size() : early;
    }
    assertThat(lake.store().list(Layout.META)).hasSizeLessThan(early + 6);
  }

  @Test
  void entriesPastTheRetentionGoAndTheStateStays() {
    LogState state = lake.metaLog().refresh();
    for (int i = 1; i <= 3 * MetaLogCompactor.INTERVAL; i++) {
      long time = i <= 20 ? 1 : System.currentTimeMillis();
      state =
          lake.metaLog()
              .append(
                  state,
                  List.of(
                      new Entry(i, 0, time, 0, 0, List.of(new Operation.Marked("m" + i, false)))));
    }
    for (int i = 0; i < 3 * MetaLogCompactor.INTERVAL; i++) {
      state =
          lake.metaLog().append(state, List.of(state.next(System.currentTimeMillis(), List.of())));
    }
    assertThat(history()).extracting(Entry::position).startsWith(21L).hasSize(76);
    try (Lake reader = open()) {
      assertThat(reader.metaLog().refresh()).isEqualTo(state);
    }
  }

  @Test
  void aReaderGoesOnWhenUpkeepDeletesTheFilesThatItWasAboutToRead() {
    for (int i = 0; i < 3; i++) {
      lake.metaLog().append(lake.metaLog().refresh(), marker(lake.metaLog().refresh(), "m" + i));
    }
    List<Long> seen = new ArrayList<>();
    try (Lake reader = open()) {
      reader
          .metaLog()
          .read(
              1,
              entry -> {
                seen.add(entry.position());
                for (LogState state = lake.metaLog().refresh(); state.position() < 50; ) {
                  state =
                      lake.metaLog()
                          .append(
                              state, List.of(state.next(System.currentTimeMillis(), List.of())));
                }
              });
    }
    assertThat(seen).hasSize(50).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aJobThatLostTheEpochCannotAppend() {
    LogState empty = lake.metaLog().refresh();
    LogState mine =
        lake.metaLog()
            .append(
                empty,
                List.of(
                    empty.next(
                        System.currentTimeMillis(), List.of(new Operation.EpochTaken("old")))));
    try (Lake rival = open()) {
      rival
          .metaLog()
          .append(
              mine,
              List.of(
                  mine.next(System.currentTimeMillis(), List.of(new Operation.EpochTaken("new")))));
    }

    assertThatThrownBy(() -> lake.metaLog().append(mine, marker(mine, "late")))
        .isInstanceOf(LogMovedException.class)
        .hasMessageContaining("entry 2 of epoch 2");
    assertThat(lake.metaLog().refresh().supersedes("old")).isTrue();
    assertThat(history()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"io", "commit"})
  void aRivalThatCommitsInTheMiddleOfAnAppendWins(String step) {
    LogState base = lake.metaLog().refresh();
    AtomicBoolean armed = new AtomicBoolean();
    MetaLog slow =
        intercepted(
            (method, call) -> {
              if (method.equals(step) && armed.getAndSet(false)) {
                lake.metaLog().append(base, marker(base, "rival"));
              }
              return call.get();
            });
    armed.set(true);

    assertThatThrownBy(() -> slow.append(base, marker(base, "slow")))
        .isInstanceOf(LogMovedException.class);
    assertThat(slow.refresh().markers()).containsOnlyKeys("rival");
  }

  @ParameterizedTest
  @EnumSource(Mishap.class)
  void anAppendTakesEffectOnceWhateverTheCatalogReplies(Mishap mishap) {
    AtomicInteger commits = new AtomicInteger();
    MetaLog log =
        intercepted(
            (method, call) -> {
              if (!method.equals("commit") || commits.incrementAndGet() % 3 != 0) {
                return call.get();
              }
              if (mishap != Mishap.REFUSED) {
                call.get();
              }
              throw mishap == Mishap.TAKEN_FOR_A_CONFLICT
                  ? new CommitFailedException("Stale")
                  : new IllegalStateException("Lost");
            });
    LogState state = log.refresh();
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      List<Entry> next = marker(state, "m" + i);
      entries.addAll(next);
      state = log.append(state, next);
    }

    assertThat(history()).isEqualTo(entries);
    assertThat(lake.metaLog().refresh()).isEqualTo(state);
  }

  @Test
  void anAppendWhoseOutcomeCouldNotBeLearnedMayBeRepeated() {
    AtomicBoolean down = new AtomicBoolean();
    MetaLog log =
        intercepted(
            (method, call) -> {
              Object result = down.get() ? null : call.get();
              if (method.equals("commit") || down.get()) {
                down.set(true);
                throw new IllegalStateException("Connection reset");
              }
              return result;
            });
    LogState base = log.refresh();
    List<Entry> entries = marker(base, "once");

    assertThatThrownBy(() -> log.append(base, entries))
        .isInstanceOfSatisfying(
            MirrorException.class,
            e -> assertThat(e.kind()).isEqualTo(MirrorException.Kind.PASSING))
        .hasMessageContaining("Connection reset");
    down.set(false);

    assertThat(log.append(base, entries).position()).isEqualTo(1);
    assertThat(history()).isEqualTo(entries);
  }

  @ParameterizedTest
  @ValueSource(strings = {"meta/data", "meta/metadata"})
  void storageThatFailsForAWhileLosesAndRepeatsNothing(String broken) throws IOException {
    LogState empty = lake.metaLog().refresh();
    LogState base = lake.metaLog().append(empty, marker(empty, "before"));
    lake.metaLog().refresh();
    Files.move(folder.resolve(broken), folder.resolve("away"));
    Files.createFile(folder.resolve(broken));

    assertThatThrownBy(() -> lake.metaLog().append(base, marker(base, "during")))
        .isInstanceOf(MirrorException.class)
        .hasMessageContainingAll("Cannot append to the meta log", folder.toString(), "free space");
    Files.delete(folder.resolve(broken));
    Files.move(folder.resolve("away"), folder.resolve(broken));

    assertThat(lake.metaLog().append(base, marker(base, "after")).markers())
        .containsOnlyKeys("before", "after");
    assertThat(history()).hasSize(2);
  }

  /** Returns a meta log whose calls to the catalog pass through a function, with their names. */
  private MetaLog intercepted(BiFunction<String, Supplier<Object>, Object> around) {
    TableOperations real = table().operations();
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TableOperations.class},
            (self, method, arguments) ->
                around.apply(
                    method.getName(),
                    () -> {
                      try {
                        return method.invoke(real, arguments);
                      } catch (InvocationTargetException e) {
                        throw (RuntimeException) e.getCause();
                      } catch (IllegalAccessException e) {
                        throw new AssertionError(e);
                      }
                    }));
    return new MetaLog(
        new BaseTable((TableOperations) proxy, "meta_log"),
        lake.store(),
        Scene.RETENTION,
        lake.clock());
  }
}
