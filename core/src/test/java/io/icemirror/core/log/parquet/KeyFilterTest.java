package io.icemirror.core.log.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.LogFileWriter.Change;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.storage.LogConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyFilterTest {
  private static final int PROBES = 40;

  @TempDir Path folder;

  /** The largest files have a second row group: one with a filter, or one too small for it. */
  @ParameterizedTest
  @CsvSource({
    "INT, 1000, 99999",
    "INT, 123000, 5000",
    "LONG, 3000, 100",
    "LONG, 130000, 99999",
    "STRING, 1000, 99999",
    "STRING, 3000, 100"
  })
  void readersFindEveryKeyAndSkipTheFileForOthers(Kind kind, int rows, int pageBytes)
      throws Exception {
    Column column = Column.of(100, "id", ValueType.of(kind));
    ParquetField field = new ParquetField(column.id(), column.physicalName(), column.type(), true);
    Random random = new Random(rows);
    List<Object> keys = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      keys.add(row % 11 == 5 ? null : key(kind, random.nextInt() & ~1));
    }
    String path = write(column, keys, pageBytes);

    List<Object> present =
        IntStream.rangeClosed(0, PROBES)
            .mapToObj(probe -> keys.get(probe * (rows - 1) / PROBES))
            .filter(Objects::nonNull)
            .toList();
    assertThat(Readers.duckDbFinds(path, field, present)).isEqualTo(present);
    for (Object key : present) {
      assertThat(Readers.icebergReadsFor(path, field, key)).as("rows for %s", key).isPositive();
    }
    List<Long> readInVain = new ArrayList<>();
    for (int probe = 0; probe < PROBES; probe++) {
      readInVain.add(Readers.icebergReadsFor(path, field, key(kind, random.nextInt() | 1)));
    }
    assertThat(readInVain).filteredOn(read -> read >= 1000).hasSizeLessThan(PROBES / 8);
  }

  private static Object key(Kind kind, int number) {
    return switch (kind) {
      case INT -> (Object) number;
      case LONG -> (Object) (number * 3_000_000_001L);
      default -> number % 64 == 0 ? "" : number + "é".repeat(number & 62);
    };
  }

  private String write(Column column, List<Object> keys, int pageBytes) {
    Duration any = Duration.ofSeconds(1);
    TableShape shape =
        TableShape.of(new TableName("app", "t"), List.of(column), List.of(column.id()));
    try (Lake lake = Lake.create("test", new LogConfig(folder.toString(), any, any, Map.of()));
        Compressor compressor = new Compressor(1, pageBytes);
        LogFileWriter writer =
            LogFileWriter.ofChanges(new Destination(lake, 1, 1, 0, shape), compressor)) {
      for (Object key : keys) {
        Samples.put(key, writer.column(column.id()));
        writer.endChange(Change.INSERT, 2, 1, 1, 1);
      }
      return lake.locate(writer.finish().path());
    }
  }
}
