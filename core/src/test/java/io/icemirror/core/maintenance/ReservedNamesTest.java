package io.icemirror.core.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Scene;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark fails any read of a column for which {@link MetadataColumns#isMetadataColumn} holds. */
class ReservedNamesTest {
  private static final ValueType LONG = ValueType.of(ValueType.Kind.LONG);

  @TempDir Path folder;
  private Scene scene;

  @BeforeEach
  void start() {
    scene = new Scene(folder);
  }

  @AfterEach
  void stop() {
    scene.close();
  }

  /** Reads the first row as the documented recipe does. */
  private Record publishedRow() {
    long snapshot = (Long) scene.published().get(0).getField("snapshot_id");
    BaseTable table = scene.changeLog(1);
    assertThat(table.snapshot(snapshot).schemaId()).isEqualTo(table.schema().schemaId());
    assertThat(table.schema().columns())
        .extracting(Types.NestedField::name)
        .noneMatch(MetadataColumns::isMetadataColumn);
    return Scene.read(IcebergGenerics.read(table).useSnapshot(snapshot)).get(0);
  }

  @Test
  void columnsWithReservedNamesKeepTheirValuesUnderOthers() {
    List<Column> columns = new ArrayList<>();
    for (String name : List.of("_pos", "_pos$100", "_deleted", "_spec_id", "_row_id", "_file_id")) {
      columns.add(Column.of(Column.FIRST_ID + 2 * columns.size(), name, LONG));
    }
    columns.add(new Column(112, 112, Column.PARTITION, null, LONG, 1, 0, null, 0));
    scene.create(1, TableShape.of(new TableName("app", "t"), columns, List.of(100, 112)));
    LogFile file;
    try (LogFileWriter writer = LogFileWriter.ofChanges(scene.destination(1), scene.compressor)) {
      columns.subList(0, 6).forEach(column -> writer.column(column.id()).putLong(column.id()));
      writer.endChange(LogFileWriter.Change.INSERT, 1, 1, 1, 0);
      file = writer.finish();
    }
    scene.append(new Operation.Changed(1, file));
    scene.publisher.publish(scene.state());

    Record row = publishedRow();
    assertThat(List.of("_pos$100$100", "_pos$100", "_deleted$104", "_file_id$110", "_file_id"))
        .map(row::getField)
        .containsExactly(100L, 102L, 104L, 110L, file.id());
    assertThat(scene.published().get(0).getField("key_columns"))
        .isEqualTo(List.of("_pos$100$100", "_partition_id"));
  }

  @Test
  void anIdleChangeLogWithTheOldNameIsMendedAtTheNextStart() {
    scene.create(1, Scene.shape("orders"));
    LogFile file = scene.insert(1, 7);
    scene.publisher.publish(scene.state());
    BaseTable table = scene.changeLog(1);
    table.updateSchema().renameColumn("_file_id", "_file").commit();
    table.newAppend().set(DerivedTables.POSITION, "" + scene.state().position()).commit();

    new Publisher(scene.lake).publish(scene.state());

    assertThat(publishedRow().getField("_file_id")).isEqualTo(file.id());
  }
}
