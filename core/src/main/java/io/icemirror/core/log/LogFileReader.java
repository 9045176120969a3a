package io.icemirror.core.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.storage.Json;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one {@link LogFile}, with one row group in memory. For each row, call {@link
 * #next}, and then take exactly one value from each {@link #field}. Not thread-safe.
 */
public final class LogFileReader implements Closeable {
  private final ParquetFileReader reader;
  private final long position;
  private final List<Column> fields;
  private final Map<String, ColumnDescriptor> columns = new HashMap<>();
  private final Map<MetaColumn, RowCursor> metaCursors = new EnumMap<>(MetaColumn.class);
  private List<RowCursor> fieldCursors = List.of();
  private @Nullable PageReadStore group;
  private long leftInGroup;

  /**
   * Opens a file, once all of it has been checked.
   *
   * @param position the entry that committed the file, for the rows that do not name their own
   * @param fields distinct fields that the file holds
   * @throws DamagedFileException if the file is not what the meta log describes
   */
  public LogFileReader(Lake lake, LogFile file, long position, List<Column> fields)
      throws IOException {
    Damage.require(lake, file);
    this.position = position;
    this.fields = fields;
    reader = ParquetInput.open(lake.io(), lake.locate(file.path()), file.bytes());
    for (ColumnDescriptor column : reader.getFileMetaData().getSchema().getColumns()) {
      columns.put(column.getPath()[0], column);
    }
  }

  /** Returns the unpacked size of the largest row group. */
  public long largestGroupBytes() {
    return reader.getRowGroups().stream()
        .mapToLong(each -> each.getTotalByteSize())
        .max()
        .orElse(0);
  }

  /** Moves to the next row; returns null at the end of the file. */
  public @Nullable RowMeta next() throws IOException {
    while (leftInGroup == 0) {
      if (!nextGroup()) {
        return null;
      }
    }
    leftInGroup--;
    return new RowMeta(
        kind(meta(MetaColumn.CHANGE_TYPE).nextString(), meta(MetaColumn.IS_UPDATE).nextBoolean()),
        meta(MetaColumn.COMMIT_LSN).nextLong(0),
        meta(MetaColumn.LSN).nextLong(0),
        meta(MetaColumn.XID).nextLong(-1),
        meta(MetaColumn.COMMIT_TIME).nextLong(0),
        meta(MetaColumn.POSITION).nextLong(position),
        unfit(meta(MetaColumn.UNFIT).nextString()),
        unchanged(meta(MetaColumn.UNCHANGED).nextString()));
  }

  /** Returns the cursor of the field at this index. It is valid until the next row. */
  public RowCursor field(int index) {
    return fieldCursors.get(index);
  }

  @Override
  public void close() throws IOException {
    try (reader) {
      closeGroup();
    }
  }

  private boolean nextGroup() throws IOException {
    closeGroup();
    PageReadStore next = reader.readNextRowGroup();
    if (next == null) {
      return false;
    }
    group = next;
    leftInGroup = next.getRowCount();
    for (MetaColumn meta : MetaColumn.values()) {
      metaCursors.put(meta, cursor(next, meta.columnName()));
    }
    fieldCursors = fields.stream().map(field -> cursor(next, field.physicalName())).toList();
    return true;
  }

  /** The cursors go too, or their pages would stay in memory beside the next group's. */
  private void closeGroup() {
    metaCursors.clear();
    fieldCursors = List.of();
    if (group != null) {
      group.close();
      group = null;
    }
  }

  private RowCursor cursor(PageReadStore pages, String name) {
    return new RowCursor(pages, Objects.requireNonNull(columns.get(name), name));
  }

  private RowCursor meta(MetaColumn column) {
    return Objects.requireNonNull(metaCursors.get(column));
  }

  private static RowMeta.Kind kind(@Nullable String changeType, boolean update) {
    return switch (String.valueOf(changeType)) {
      case "S" -> RowMeta.Kind.SNAPSHOT;
      case "I" -> update ? RowMeta.Kind.UPDATE : RowMeta.Kind.INSERT;
      case "D" -> RowMeta.Kind.DELETE;
      default -> throw new IllegalStateException("The log has no change type " + changeType);
    };
  }

  private static Map<String, String> unfit(@Nullable String json) {
    if (json == null) {
      return Map.of();
    }
    Map<String, String> originals = new LinkedHashMap<>();
    Json.read(json, JsonNode.class)
        .properties()
        .forEach(each -> originals.put(each.getKey(), each.getValue().asText()));
    return originals;
  }

  private static List<Integer> unchanged(@Nullable String ids) {
    return ids == null
        ? List.of()
        : Arrays.stream(ids.split(",")).filter(id -> !id.isEmpty()).map(Integer::valueOf).toList();
  }
}
