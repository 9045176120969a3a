package io.icemirror.core.log;

import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.model.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** One column of one row group. Each call takes the value of the next row. */
public final class RowCursor {
  private static final int NULL_LIST = 0;
  private static final int EMPTY_LIST = 1;

  private final ColumnDescriptor column;
  private final ColumnReader reader;
  private long levelsLeft;

  RowCursor(PageReadStore group, ColumnDescriptor column) {
    this.column = column;
    this.levelsLeft = group.getPageReader(column).getTotalValueCount();
    this.reader =
        new ColumnReaderImpl(
            column, group.getPageReader(column), new PrimitiveConverter() {}, null);
  }

  long nextLong(long ifNull) {
    long value = present() ? reader.getLong() : ifNull;
    advance();
    return value;
  }

  boolean nextBoolean() {
    boolean value = present() && reader.getBoolean();
    advance();
    return value;
  }

  @Nullable String nextString() {
    String value = present() ? reader.getBinary().toStringUsingUTF8() : null;
    advance();
    return value;
  }

  /** Returns the value in the form that {@link DeltaRow} describes. */
  @Nullable Object nextValue(ValueType type) {
    int level = reader.getCurrentDefinitionLevel();
    if (!type.list() || level == NULL_LIST) {
      return takeValue(type);
    }
    List<@Nullable Object> elements = new ArrayList<>();
    if (level == EMPTY_LIST) {
      advance();
    } else {
      do {
        elements.add(takeValue(type));
      } while (listGoesOn());
    }
    return elements;
  }

  private @Nullable Object takeValue(ValueType type) {
    Object value = present() ? value(type) : null;
    advance();
    return value;
  }

  private Object value(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> reader.getBoolean();
      case SMALLINT, INT, DATE -> reader.getInteger();
      case LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> reader.getLong();
      case FLOAT -> reader.getFloat();
      case DOUBLE -> reader.getDouble();
      case DECIMAL -> decimal(type.scale());
      case STRING, INTERVAL, UUID, JSON, JSONB -> reader.getBinary().toStringUsingUTF8();
      case BINARY -> reader.getBinary().getBytes();
    };
  }

  private BigDecimal decimal(int scale) {
    return switch (column.getPrimitiveType().getPrimitiveTypeName()) {
      case INT32 -> BigDecimal.valueOf(reader.getInteger(), scale);
      case INT64 -> BigDecimal.valueOf(reader.getLong(), scale);
      default -> new BigDecimal(new BigInteger(reader.getBinary().getBytes()), scale);
    };
  }

  public void copyNext(Cells cells) {
    int level = reader.getCurrentDefinitionLevel();
    if (column.getMaxRepetitionLevel() == 0 || level == NULL_LIST) {
      copyValue(cells);
      return;
    }
    cells.beginList();
    if (level == EMPTY_LIST) {
      advance();
    } else {
      do {
        copyValue(cells);
      } while (listGoesOn());
    }
    cells.endList();
  }

  /** The new file has the same physical types, so a decimal in an int or a long passes as that. */
  private void copyValue(Cells cells) {
    if (!present()) {
      cells.putNull();
    } else {
      switch (column.getPrimitiveType().getPrimitiveTypeName()) {
        case BOOLEAN -> cells.putBoolean(reader.getBoolean());
        case INT32 -> cells.putInt(reader.getInteger());
        case INT64 -> cells.putLong(reader.getLong());
        case FLOAT -> cells.putFloat(reader.getFloat());
        case DOUBLE -> cells.putDouble(reader.getDouble());
        case FIXED_LEN_BYTE_ARRAY ->
            cells.putUnscaled(new BigInteger(reader.getBinary().getBytes()));
        case BINARY -> {
          byte[] bytes = reader.getBinary().getBytesUnsafe();
          cells.putBytes(bytes, 0, bytes.length);
        }
        default -> throw new IllegalStateException("The log has no such type: " + column);
      }
    }
    advance();
  }

  private boolean listGoesOn() {
    return levelsLeft > 0 && reader.getCurrentRepetitionLevel() > 0;
  }

  private boolean present() {
    return reader.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel();
  }

  private void advance() {
    levelsLeft--;
    reader.consume();
  }
}
