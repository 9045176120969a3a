package io.icemirror.postgres.rows;

import io.icemirror.core.log.parquet.Cells;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.values.Codec;
import io.icemirror.postgres.values.Gauge;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the values of one source column into one file, and keeps the unfit ones' originals. */
final class FieldWriter {
  private final Column column;
  private final Codec codec;
  private final Codec.@Nullable Binary binary;
  private final @Nullable Gauge gauge;
  private final TargetLimits limits;
  private final LogFileWriter file;
  private final Cells cells;
  private final long mostBytes;

  /**
   * Takes the codec for the column's text, and the one for what COPY sends if that is not text.
   *
   * @param gauge null unless nobody has measured the values yet, as in a snapshot
   */
  FieldWriter(
      Column column,
      Codec codec,
      Codec.@Nullable Binary binary,
      @Nullable Gauge gauge,
      TargetLimits limits,
      LogFileWriter file) {
    this.gauge = gauge;
    this.limits = limits;
    this.column = column;
    this.codec = codec;
    this.binary = binary;
    this.file = file;
    this.mostBytes = RowLimit.valueBytes(column.type(), limits);
    this.cells = file.column(column.id());
  }

  void putNull() {
    cells.putNull();
  }

  void putUnchanged() {
    cells.putNull();
    file.noteUnchanged(column.id());
  }

  void putText(byte[] data, int from, int to) {
    if (!codec.putText(data, from, to, cells)) {
      require(to - from, RowLimit.GROWING_VALUE_BYTES);
      file.noteUnfit(sourceName(), new String(data, from, to - from, StandardCharsets.UTF_8));
    }
  }

  void putCopied(byte[] data, int from, int to) {
    require(to - from, mostBytes);
    if (binary == null) {
      measureAndPut(data, from, to);
    } else if (!binary.tryBinary(data, from, to, cells)) {
      // Only the text path decides what becomes of an odd value, so snapshot and stream agree.
      byte[] text = binary.textOf(data, from, to);
      measureAndPut(text, 0, text.length);
    } else if (gauge != null) {
      gauge.measureBinary(data, from, to);
    }
  }

  private void measureAndPut(byte[] data, int from, int to) {
    if (gauge != null && gauge.measure(data, from, to)) {
      // If the value is unfit, the file is given up.
      codec.putText(data, from, to, cells);
    } else {
      putText(data, from, to);
    }
  }

  private void require(int bytes, long limit) {
    if (bytes > limit) {
      throw new RowTooLargeException(
          RowLimit.valueTooLarge(sourceName(), column.type(), bytes, limit, limits));
    }
  }

  private String sourceName() {
    return Objects.requireNonNullElse(column.sourceName(), column.name());
  }
}
