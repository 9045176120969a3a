package io.icemirror.postgres.rows;

import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.values.Codec;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.postgres.values.Gauge;
import io.icemirror.postgres.values.Reading;
import io.icemirror.postgres.values.Wire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes the output of one binary COPY into snapshot files. Not thread-safe. */
public final class CopyWriter implements AutoCloseable {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int TRAILER = -1;

  /** A column and its codecs. Without a binary one, Postgres is asked for the column's text. */
  private record Copied(
      Column column, Codec text, Codec.@Nullable Binary binary, @Nullable Gauge gauge) {}

  private final Destination destination;
  private final TargetLimits limits;
  private final long lsn;
  private final long timeMicros;
  private final List<Copied> copied = new ArrayList<>();
  private final Compressor compressor;
  private final List<LogFile> finished = new ArrayList<>();
  private final FieldWriter[] fields;
  private LogFileWriter file;
  private boolean started;
  private long rows;

  /**
   * Prepares to copy rows of one part.
   *
   * @param readings by field, for each of the shape's columns that the source has
   * @param gauges by field, for those that may need widening. If one grows, the files may be unfit
   * @param lsn the snapshot's consistent point
   */
  public CopyWriter(
      Lake lake,
      long epoch,
      Codecs codecs,
      int table,
      long part,
      TableShape shape,
      Map<Integer, Reading> readings,
      Map<Integer, Gauge> gauges,
      long lsn,
      long timeMillis) {
    this.destination = new Destination(lake, epoch, table, part, shape);
    this.limits = codecs.limits();
    this.lsn = lsn;
    this.timeMicros = timeMillis * 1000;
    for (Column column : shape.columns()) {
      if (column.sourceName() != null) {
        Reading reading = Objects.requireNonNull(readings.get(column.id()), column.name());
        copied.add(
            new Copied(
                column,
                codecs.forText(reading, column.type()),
                codecs.forBinary(reading, column.type()).orElse(null),
                gauges.get(column.id())));
      }
    }
    this.fields = new FieldWriter[copied.size()];
    this.compressor = new Compressor();
    this.file = startFile();
  }

  /** Returns the list for {@code COPY (SELECT list FROM ...) TO STDOUT (FORMAT binary)}. */
  public String selectList(Map<Integer, String> quotedNamesByFieldId) {
    StringJoiner list = new StringJoiner(", ");
    for (Copied each : copied) {
      Column column = each.column();
      String name = Objects.requireNonNull(quotedNamesByFieldId.get(column.id()), column.name());
      list.add(each.binary() == null ? asText(name) : name);
    }
    return list.toString();
  }

  /**
   * The stream carries what a type's output function prints. So does concat, while a cast to text
   * differs for inet, boolean and others. IS NULL would also be true for a row of nulls.
   */
  private static String asText(String name) {
    return "CASE WHEN %1$s IS DISTINCT FROM NULL THEN pg_catalog.concat(%1$s) END".formatted(name);
  }

  private LogFileWriter startFile() {
    LogFileWriter next = LogFileWriter.ofSnapshot(destination, compressor, lsn, timeMicros);
    for (int i = 0; i < fields.length; i++) {
      Copied each = copied.get(i);
      fields[i] =
          new FieldWriter(each.column(), each.text(), each.binary(), each.gauge(), limits, next);
    }
    return next;
  }

  /** Writes the contents of one or more messages. Postgres never splits a row between them. */
  public void write(byte[] data, int offset, int length) {
    int at = started ? offset : skipHeader(data, offset);
    while (at < offset + length) {
      int count = Wire.int16(data, at);
      if (count == TRAILER) {
        return;
      }
      if (count != fields.length) {
        throw new IllegalArgumentException(
            "COPY sent %d columns, not %d".formatted(count, fields.length));
      }
      at = writeRow(data, at + Short.BYTES);
    }
  }

  private int skipHeader(byte[] data, int offset) {
    int flags = offset + SIGNATURE.length;
    if (flags > data.length
        || !Arrays.equals(data, offset, flags, SIGNATURE, 0, SIGNATURE.length)) {
      throw new IllegalArgumentException("The COPY is not in binary format");
    }
    started = true;
    int extension = flags + Integer.BYTES;
    return extension + Integer.BYTES + Wire.int32(data, extension);
  }

  private int writeRow(byte[] data, int offset) {
    int at = offset;
    for (FieldWriter field : fields) {
      int length = Wire.int32(data, at);
      at += Integer.BYTES;
      if (length < 0) {
        field.putNull();
      } else {
        field.putCopied(data, at, at + length);
        at += length;
      }
    }
    file.endSnapshotRow();
    rows++;
    if (file.isFull()) {
      roll();
    }
    return at;
  }

  private void roll() {
    finished.add(file.finish());
    file = startFile();
  }

  public long rows() {
    return rows;
  }

  /** Returns the files, all durable; none if there were no rows. They are now the caller's. */
  public List<LogFile> finish() {
    if (file.rows() > 0) {
      roll();
    }
    List<LogFile> files = List.copyOf(finished);
    finished.clear();
    return files;
  }

  /** Deletes the files that {@link #finish} has not returned. */
  @Override
  public void close() {
    file.close();
    finished.forEach(done -> LogFileWriter.discard(destination.lake(), done.path()));
    finished.clear();
    compressor.close();
  }
}
