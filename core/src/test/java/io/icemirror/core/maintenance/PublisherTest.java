package io.icemirror.core.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.icemirror.core.control.PublishStatus;
import io.icemirror.core.log.Scene;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.storage.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublisherTest {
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
  void manyBatchesBecomeOneSnapshotAndARepeatChangesNothing() {
    scene.insertEach(1, 3);
    assertThat(scene.lake.changeLogMetadata(1)).isEmpty();

    assertThat(scene.publisher.publish(scene.state())).isTrue();
    Optional<String> metadata = scene.lake.changeLogMetadata(1);
    assertThat(scene.publisher.publish(scene.state())).isFalse();
    new Publisher(scene.lake).publish(scene.state());

    assertThat(scene.lake.changeLogMetadata(1)).isPresent().isEqualTo(metadata);
    assertThat(scene.changeLog(1).snapshots()).hasSize(1);
    assertThat(scene.changeLog(1).properties()).containsEntry("icemirror.source-table", "orders");
    assertThat(scene.ids(1)).containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  @Test
  void filtersOnDataAndMetaColumnsPruneFiles() {
    scene.insertEach(1, 3);
    scene.publisher.publish(scene.state());

    Table table = scene.changeLog(1);
    assertThat(table.newScan().filter(Expressions.equal("id", 2)).planFiles()).hasSize(1);
    assertThat(table.newScan().filter(Expressions.greaterThan("_commit_lsn", 1)).planFiles())
        .hasSize(2);
    assertThat(table.newScan().filter(Expressions.equal("_change_type", "D")).planFiles())
        .isEmpty();
    assertThat(table.newScan().filter(Expressions.notNull("_unfit")).planFiles()).isEmpty();
  }

  @Test
  void historyOutlivesRenamedAndDroppedColumns() {
    scene.insert(1, 7);
    scene.publisher.publish(scene.state());
    TableShape old = Scene.shape("orders");
    List<Column> columns =
        List.of(
            old.field(Scene.ID).named("number", "number"),
            new Column(
                104,
                104,
                "tags",
                "tags",
                ValueType.of(ValueType.Kind.STRING).asList(),
                2,
                0,
                null,
                0),
            new Column(106, 106, "tags.element", "x", ValueType.decimal(9, 2), 2, 0, null, 0));
    scene.append(
        new Operation.Defined(
            1,
            List.of(),
            new TableShape(
                2,
                old.source(),
                old.target(),
                columns,
                List.of(old.field(Scene.NAME).retiredAt(2)),
                old.key(),
                1,
                true,
                107,
                List.of())));

    scene.publisher.publish(scene.state());

    assertThat(scene.changes(1))
        .extracting(
            row -> row.getField("number"),
            row -> row.getField("name$retired_102"),
            row -> row.getField("tags"))
        .containsExactly(tuple(7L, "row 7", null));
  }

  @Test
  void thePublishedTableGivesOneCutAcrossTablesAndNamesSupersededRows() {
    scene.create(2, Scene.shape("lines"));
    LogFile truncated = scene.insert(2, 1);
    scene.append(new Operation.Emptied(2, 0, false));
    scene.insert(2, 2);
    LogFile early = scene.insert(1, 1);
    long wantedAt = scene.append(new Operation.SnapshotWanted(1, 0, true, "test")).position();
    LogFile straddling = scene.insert(1, 4, 6);
    scene.insert(1, 7);
    scene.publisher.publish(scene.state());
    assertThat(scene.published())
        .extracting(row -> row.getField("state"))
        .containsExactly("copying", "mirrored");
    long position =
        scene.append(new Operation.SnapshotDone(1, 0, wantedAt, 5, List.of())).position();
    scene.publisher.publish(scene.state());
    List<Record> cut = scene.published();
    scene.insert(2, 9);
    scene.publisher.publish(scene.state());

    assertThat(cut)
        .extracting(
            row -> row.getField("position"),
            row -> row.getField("complete"),
            row -> row.getField("superseded"))
        .containsExactly(
            tuple(position, true, Map.of(early.id(), Long.MAX_VALUE, straddling.id(), 5L)),
            tuple(position, true, Map.of(truncated.id(), Long.MAX_VALUE)));
    long snapshot = (Long) cut.get(1).getField("snapshot_id");
    assertThat(Scene.read(IcebergGenerics.read(scene.changeLog(2)).useSnapshot(snapshot)))
        .extracting(row -> row.getField("id"))
        .containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void replacedSnapshotsExpireAfterTheReadersTimeAndDataFilesStay() {
    List<LogFile> files = new ArrayList<>();
    for (int id = 1; id <= 3; id++) {
      files.add(scene.insert(1, id));
      scene.publisher.publish(scene.state());
    }
    scene.append(new Operation.Expired(1, scene.state().position() - 1));
    scene.publisher.publish(scene.state());
    assertThat(scene.changeLog(1).snapshots()).hasSize(4);

    scene.publishAndRelease();

    assertThat(scene.changeLog(1).snapshots()).hasSize(1);
    assertThat(scene.ids(1)).containsExactly(3L);
    assertThat(files).allMatch(scene::exists);
    assertThat(scene.lake.store().list(Layout.PUBLISHED + "/data")).hasSize(1);
    assertThat(scene.published())
        .extracting(row -> row.getField("complete"))
        .containsExactly(false);
  }

  @Test
  void aSupersededJobTakesNothingBack() {
    scene.insert(1, 1);
    LogState old = scene.state();
    scene.insert(1, 2);
    scene.create(2, Scene.shape("lines"));
    scene.publisher.publish(scene.state());

    assertThatThrownBy(() -> new Publisher(scene.lake).publish(old))
        .hasMessageContaining("Another job has published");
    ChangeLog.remove(scene.lake, old, 2);

    assertThat(scene.ids(1)).containsExactlyInAnyOrder(1L, 2L);
    assertThat(scene.lake.changeLogMetadata(2)).isPresent();
  }

  @Test
  void aChangeLogThatWasDeletedIsMadeAgain() {
    scene.insert(1, 1);
    scene.publisher.publish(scene.state());
    scene.lake.store().deleteFolder(Layout.CHANGES);

    new Publisher(scene.lake).publish(scene.state());

    assertThat(scene.ids(1)).containsExactly(1L);
  }

  @Test
  void aChangeLogThatLostOnlySomeOfItsFilesIsMadeAgain() throws IOException {
    long rows = 0;
    for (String lost : List.of(".metadata.json", "-m0.avro")) {
      scene.insert(1, ++rows);
      new Publisher(scene.lake).publish(scene.state());
      try (Stream<Path> files = Files.walk(Path.of(scene.lake.locate(Layout.changes(1))))) {
        for (Path file : files.filter(each -> each.toString().endsWith(lost)).toList()) {
          Files.delete(file);
        }
      }
      assertThat(scene.lake.changeLogMetadata(1).isPresent()).isEqualTo(lost.endsWith(".avro"));

      new Publisher(scene.lake).publish(scene.state());

      assertThat(scene.ids(1)).hasSize((int) rows);
      scene.lake.store().deleteFolder(Layout.CHANGES);
    }
  }

  @Test
  void oneFailingTableDoesNotHoldBackAnother() throws IOException {
    scene.create(2, Scene.shape("lines"));
    Path file = Path.of(scene.lake.locate(scene.insert(1, 1).path()));
    scene.insert(2, 2);
    Files.move(file, folder.resolve("away"));

    assertThatThrownBy(() -> scene.publisher.publish(scene.state()))
        .isInstanceOf(MirrorException.class)
        .hasMessageContaining("change log of app.orders");
    assertThat(scene.ids(2)).containsExactly(2L);
    assertThat(scene.lake.status().read(PublishStatus.PART, PublishStatus.class)).isEmpty();

    Files.move(folder.resolve("away"), file);
    scene.publisher.publish(scene.state());
    assertThat(scene.ids(1)).containsExactly(1L);
  }
}
