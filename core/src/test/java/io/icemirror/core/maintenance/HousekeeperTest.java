package io.icemirror.core.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Scene;
import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.storage.Layout;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HousekeeperTest {
  @TempDir Path folder;
  private Scene scene;

  @BeforeEach
  void start() {
    scene = new Scene(folder);
    scene.create(1, Scene.shape("orders"));
  }

  @AfterEach
  void stop() {
    scene.close();
  }

  @Test
  void compactionKeepsEveryValueOfEveryTypeAndRecordsEachRowsEntry() {
    List<Column> columns = new ArrayList<>();
    List<ValueType> types =
        new ArrayList<>(
            List.of(ValueType.decimal(5, 1), ValueType.decimal(18, 2), ValueType.decimal(38, 9)));
    Arrays.stream(Kind.values())
        .filter(kind -> kind != Kind.DECIMAL)
        .map(ValueType::of)
        .forEach(types::add);
    for (ValueType type : types) {
      for (ValueType each : List.of(type, type.asList())) {
        int id = Column.FIRST_ID + 2 * columns.size();
        columns.add(Column.of(id, "c" + id, each));
      }
    }
    scene.create(2, TableShape.of(new TableName("app", "all"), columns, List.of()));
    Random random = new Random(1);
    Map<Object, Long> positions = new HashMap<>();
    for (int batch = 0; batch < 16; batch++) {
      LogFile file = randomFile(columns, batch * 10, random);
      positions.put(file.id(), scene.append(new Operation.Changed(2, file)).position());
    }
    scene.publisher.publish(scene.state());
    List<Record> expected = scene.changes(2);
    long unfit = scene.state().table(2).files().stream().mapToLong(LogFile::unfit).sum();

    scene.housekeep();
    scene.publisher.publish(scene.state());

    assertThat(scene.state().table(2).files()).hasSize(1);
    LogFile merged = scene.state().table(2).files().get(0);
    for (Record row : expected) {
      row.setField("_position", positions.get(row.getField("_file_id")));
      row.setField("_file_id", merged.id());
    }
    assertThat(scene.changes(2)).hasSize(80).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(merged.firstPosition()).isEqualTo(Collections.min(positions.values()));
    assertThat(merged.unfit()).isPositive().isEqualTo(unfit);
    assertThat(merged.unchanged()).containsExactly(100, 102);
  }

  private LogFile randomFile(List<Column> columns, long firstLsn, Random random) {
    try (LogFileWriter writer = LogFileWriter.ofChanges(scene.destination(2), scene.compressor)) {
      for (long lsn = firstLsn; lsn < firstLsn + 5; lsn++) {
        for (Column column : columns) {
          Cells cells = writer.column(column.id());
          if (column.type().list() && random.nextInt(4) > 0) {
            cells.beginList();
            IntStream.range(0, random.nextInt(3))
                .forEach(i -> put(cells, column.type().element(), random));
            cells.endList();
          } else {
            put(cells, column.type(), random);
          }
        }
        if (random.nextInt(5) == 0) {
          writer.noteUnfit("a \"b\"", "NaN");
          writer.noteUnchanged(100);
          writer.noteUnchanged(102);
        }
        writer.endChange(
            Change.values()[random.nextInt(3)], firstLsn, lsn, random.nextInt(3) - 1, lsn);
      }
      return writer.finish();
    }
  }

  private static void put(Cells cells, ValueType type, Random random) {
    if (type.list() || random.nextInt(4) == 0) {
      cells.putNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> cells.putBoolean(random.nextBoolean());
      case SMALLINT, INT, DATE -> cells.putInt(random.nextInt(-999, 999));
      case LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> cells.putLong(random.nextLong(86_400_000_000L));
      case FLOAT -> cells.putFloat(random.nextBoolean() ? -0f : random.nextFloat());
      case DOUBLE -> cells.putDouble(random.nextBoolean() ? Double.NaN : random.nextDouble());
      case DECIMAL ->
          cells.putUnscaled(
              new BigInteger(3 * type.precision(), random)
                  .multiply(BigInteger.valueOf(random.nextInt(3) - 1)));
      default -> cells.putString("é".repeat(random.nextInt(3)));
    }
  }

  @Test
  void aCompactedFileIsCompactedAgainWithItsPositions() {
    scene.insertEach(1, 16);
    scene.housekeep();
    scene.insertEach(1, 15);
    scene.housekeep();
    scene.publisher.publish(scene.state());

    assertThat(scene.state().table(1).files()).hasSize(1);
    assertThat(scene.changes(1))
        .extracting(row -> row.getField("_position"))
        .hasSize(31)
        .isSortedAccordingTo(Comparator.comparing(Long.class::cast))
        .doesNotHaveDuplicates();
  }

  @Test
  void aFileWithAHugeValueIsLeftAsItIs() {
    try (LogFileWriter writer = LogFileWriter.ofChanges(scene.destination(1), scene.compressor)) {
      writer.column(Scene.NAME).putBytes(new byte[33 << 20], 0, 33 << 20);
      writer.endChange(Change.INSERT, 0, 0, 0, 0);
      scene.append(new Operation.Changed(1, writer.finish()));
    }
    scene.insertEach(1, 16);

    scene.housekeep();
    scene.housekeep();

    assertThat(scene.state().table(1).files()).extracting(LogFile::rows).containsExactly(1L, 16L);
  }

  @Test
  void garbageStaysWhileAChangeLogOrTheTargetNamesIt() {
    List<LogFile> files = scene.insertEach(1, 16);
    scene.publisher.publish(scene.state());
    long firstAdded = scene.state().position() - 15;
    scene.housekeep();
    scene.appliedAll();
    scene.pass(Duration.ofMinutes(10));
    scene.housekeep();
    assertThat(files).as("not yet published").allMatch(scene::exists);

    scene.publisher.publish(scene.state());
    scene.housekeep();
    assertThat(files).as("in a snapshot that has just been replaced").allMatch(scene::exists);

    scene.applied(firstAdded, firstAdded + 1, firstAdded);
    scene.publishAndRelease();
    scene.housekeep();
    assertThat(files.stream().filter(scene::exists)).as("pinned").isEqualTo(files.subList(0, 2));

    scene.appliedAll();
    scene.housekeep();
    assertThat(files).noneMatch(scene::exists);
    assertThat(scene.state().garbage()).isEmpty();
    assertThat(scene.ids(1)).hasSize(16);
  }

  @Test
  void retentionWaitsForTheTargetAndForAPendingSnapshot() {
    scene.insert(1, 1);
    long held = scene.state().position();
    LogFile second = scene.insert(1, 2);
    long wantedAt = scene.append(new Operation.SnapshotWanted(1, 0, false, "test")).position();
    LogFile third = scene.insert(1, 3);
    scene.pass(Scene.RETENTION.plusSeconds(1));
    scene.housekeep();
    assertThat(scene.state().table(1).files()).as("no word from the target").hasSize(3);

    scene.applied(held, held, held);
    scene.housekeep();
    assertThat(scene.state().table(1).files()).containsExactly(second, third);

    scene.appliedAll();
    scene.housekeep();
    assertThat(scene.state().table(1).files()).containsExactly(third);

    scene.append(new Operation.SnapshotDone(1, 0, wantedAt, 3, List.of()));
    scene.appliedAll();
    scene.housekeep();
    assertThat(scene.state().table(1).files())
        .as("the young snapshot needs it")
        .containsExactly(third);

    scene.pass(Scene.RETENTION.plusSeconds(1));
    scene.housekeep();
    assertThat(scene.state().table(1).files()).isEmpty();
  }

  @Test
  void aDroppedTableLeavesNothingAfterTheRetention() {
    scene.insert(1, 1);
    scene.append(Operation.Ended.of(1, true));
    scene.publisher.publish(scene.state());
    scene.appliedAll();
    scene.housekeep();
    assertThat(scene.ids(1)).containsExactly(1L);

    scene.pass(Scene.RETENTION.plusSeconds(1));
    scene.housekeep();
    scene.appliedAll();
    scene.publishAndRelease();
    scene.housekeep();

    assertThat(scene.state().tables()).isEmpty();
    assertThat(scene.lake.changeLogMetadata(1)).isEmpty();
    assertThat(scene.published()).isEmpty();
    assertThat(scene.lake.store().list(Layout.DATA)).isEmpty();
    assertThat(scene.lake.store().list(Layout.CHANGES)).isEmpty();
  }

  @Test
  void aTableThatIsRebuiltOrCopiedAgainAndAgainKeepsABoundedHistory() {
    for (int table = 2; table < Retention.MOST_DROPPED_TABLES + 12; table++) {
      scene.pass(Duration.ofSeconds(5));
      long wantedAt = scene.state().position() + 1;
      scene.append(
          new Operation.Defined(table, List.of(), Scene.shape("report")),
          Operation.Ended.of(table, true),
          new Operation.SnapshotWanted(1, 0, true, "rewritten"));
      scene.append(new Operation.SnapshotDone(1, 0, wantedAt, table, List.of()));
    }
    scene.appliedAll();
    scene.housekeep();

    assertThat(scene.state().tables()).hasSize(1 + Retention.MOST_DROPPED_TABLES);
    assertThat(scene.state().table(1).events())
        .filteredOn(event -> event.operation() instanceof Operation.SnapshotDone)
        .hasSizeBetween(Retention.MOST_COPIES, Retention.MOST_COPIES + 1);
    assertThat(scene.state().table(1).current().valid()).isTrue();
  }

  @Test
  void onlyUncommittedFilesOfEarlierEpochsAreOrphans() throws IOException {
    LogFile committed = scene.insert(1, 1);
    LogFile orphan = scene.write(1, 2);
    Path torn =
        Files.createFile(Path.of(scene.lake.locate(scene.lake.dataPath(1, 1, 5) + ".ab.tmp")));
    Path foreign = Files.createFile(torn.resolveSibling("notes.txt"));
    scene.housekeep();
    assertThat(scene.exists(orphan)).isTrue();
    LogState superseded = scene.state();

    scene.append(new Operation.EpochTaken("next"));
    LogFile inFlight = scene.write(1, 3);
    LogFile later = scene.insert(1, 4);
    scene.housekeep();
    new Housekeeper(scene.lake).work(superseded);

    assertThat(scene.exists(orphan)).isFalse();
    assertThat(torn).doesNotExist();
    assertThat(foreign).exists();
    assertThat(List.of(committed, inFlight, later)).allMatch(scene::exists);
  }

  @Test
  void aCompactionThatWasNotAppendedIsOfferedAgainOrDeleted() {
    scene.insertEach(1, 16);
    Operation.Compacted compacted = firstCompaction();
    assertThat(scene.housekeeper.work(scene.state())).containsExactly(compacted);
    assertThat(
            Housekeeper.stillValid(
                scene
                    .state()
                    .after(
                        scene
                            .state()
                            .next(
                                System.currentTimeMillis(),
                                List.of(new Operation.EpochTaken("next")))),
                compacted))
        .isFalse();

    scene.append(new Operation.Expired(1, 4));

    assertThat(Housekeeper.stillValid(scene.state(), compacted)).isFalse();
    assertThat(scene.housekeeper.work(scene.state())).isEmpty();
    assertThat(scene.exists(compacted.file())).isFalse();
  }

  private Operation.Compacted firstCompaction() {
    return (Operation.Compacted) scene.housekeeper.work(scene.state()).get(0);
  }

  @Test
  void whatFailedCommitsLeftIsDeletedAndAllElseStays() throws IOException {
    for (int id = 1; id <= 20; id++) {
      scene.append(new Operation.Marked("m" + id, false));
    }
    scene.insert(1, 1);
    scene.publisher.publish(scene.state());
    Set<String> needed = scene.lake.store().list(Layout.META).keySet();
    List<Path> strays = new ArrayList<>();
    for (String path :
        List.of(
            "meta/data/x.avro",
            "meta/metadata/y.avro",
            "changes/1/metadata/x.avro",
            "published/data/x.parquet",
            "status/x.tmp")) {
      strays.add(Files.createFile(folder.resolve(path)));
    }
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path path : all.filter(path -> !path.toString().contains(Layout.CATALOG)).toList()) {
        Files.setLastModifiedTime(path, FileTime.from(Instant.now().minusSeconds(3600)));
      }
    }
    Path young = Files.createFile(folder.resolve("meta/data/young.avro"));

    scene.housekeep();

    assertThat(strays).noneMatch(Files::exists);
    assertThat(young).exists();
    assertThat(scene.lake.store().list(Layout.META).keySet()).containsAll(needed);
    assertThat(scene.ids(1)).containsExactly(1L);
    assertThat(scene.published()).hasSize(1);
  }
}
