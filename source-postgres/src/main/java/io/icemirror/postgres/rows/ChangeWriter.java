package io.icemirror.postgres.rows;

import io.icemirror.core.log.Lake;
import io.icemirror.core.log.parquet.Compressor;
import io.icemirror.core.log.parquet.Destination;
import io.icemirror.core.log.parquet.LogFileWriter;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.runtime.Parallel;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.postgres.values.Wire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Writes pgoutput's row messages into change files, one open file for each relation. When the open
 * files together hold too much memory, the largest are finished early. Not thread-safe.
 */
public final class ChangeWriter implements AutoCloseable {
  /** The kind of a value that lies outside its message. Its index follows, in 32 bits. */
  public static final byte OUTSIDE = 'o';

  private static final long MEMORY_BYTES = 64 << 20;

  /** Ending a file mostly waits, for the disk or for an upload, and a batch may have hundreds. */
  private static final Parallel FINISHERS = new Parallel(16);

  /** Each message follows its length and its LSN. */
  private static final int FRAME = Integer.BYTES + Long.BYTES;

  private final Lake lake;
  private final long epoch;
  private final Codecs codecs;
  private final long memoryBytes;
  private final Compressor compressor = new Compressor();
  private final RelationWriter.Transaction transaction = new RelationWriter.Transaction();
  private final Map<Long, RelationWriter> open = new LinkedHashMap<>();
  private final List<Operation.Changed> finished = new ArrayList<>();
  private long heldBytes;
  private long rows;

  public ChangeWriter(Lake lake, long epoch, Codecs codecs) {
    this(lake, epoch, codecs, MEMORY_BYTES);
  }

  ChangeWriter(Lake lake, long epoch, Codecs codecs, long memoryBytes) {
    this.lake = lake;
    this.epoch = epoch;
    this.codecs = codecs;
    this.memoryBytes = memoryBytes;
  }

  /**
   * Writes a run of messages.
   *
   * @param layouts by OID, every relation that the messages name
   * @param data repeats a message's length (32 bits), its LSN (64 bits), and the message: a Begin,
   *     Insert, Update or Delete of protocol version 1 in text mode. The first is a Begin
   */
  public void write(Map<Long, RelationLayout> layouts, byte[] data, int offset, int length) {
    RelationWriter writer = null;
    int at = offset;
    while (at < offset + length) {
      int start = at + FRAME;
      long lsn = Wire.int64(data, at + Integer.BYTES);
      at = start + Wire.int32(data, at);
      byte message = data[start];
      switch (message) {
        case 'B' -> begin(data, start + 1);
        case 'I', 'U', 'D' -> {
          long oid = Integer.toUnsignedLong(Wire.int32(data, start + 1));
          if (writer == null || writer.layout().oid() != oid) {
            writer = writerFor(oid, layouts);
          }
          LogFileWriter file = writer.file();
          heldBytes -= file.heldBytes();
          writer.write(message, data, start + 1 + Integer.BYTES, lsn, transaction);
          heldBytes += file.heldBytes();
          rows += message == 'U' ? 2 : 1;
          if (file.isFull() || heldBytes > memoryBytes) {
            makeRoom(writer);
            writer = null;
          }
        }
        default -> throw new IllegalArgumentException("Not a row message: " + (char) message);
      }
    }
  }

  /** Returns whether the column's values are bytes, and not hex, when they lie outside. */
  public static boolean isDecodedOutside(Column column) {
    return column.type().kind() == ValueType.Kind.BINARY && !column.type().list();
  }

  /**
   * Writes a Begin and one row message, some of whose values lie {@link #OUTSIDE} it.
   *
   * @throws RowTooLargeException after which the relation's open file is lost
   */
  public void writeLarge(RelationLayout layout, byte[] data, List<byte[]> outside) {
    transaction.outside = outside;
    try {
      write(Map.of(layout.oid(), layout), data, 0, data.length);
    } catch (RowTooLargeException e) {
      Objects.requireNonNull(open.remove(layout.oid())).file().close();
      heldBytes = open.values().stream().mapToLong(writer -> writer.file().heldBytes()).sum();
      throw e;
    } finally {
      transaction.outside = List.of();
    }
  }

  private void begin(byte[] data, int offset) {
    transaction.commitLsn = Wire.int64(data, offset);
    transaction.commitMicros = Wire.int64(data, offset + Long.BYTES) + Wire.EPOCH_MICROS;
    transaction.xid = Integer.toUnsignedLong(Wire.int32(data, offset + 2 * Long.BYTES));
  }

  private RelationWriter writerFor(long oid, Map<Long, RelationLayout> layouts) {
    Long key = oid;
    RelationLayout layout = layouts.get(key);
    if (layout == null) {
      throw new IllegalArgumentException("No layout for relation " + oid);
    }
    RelationWriter writer = open.get(key);
    if (writer != null && !fillsSameFile(writer.layout(), layout)) {
      finish(List.of(writer));
      writer = null;
    }
    if (writer == null) {
      Destination destination =
          new Destination(lake, epoch, layout.table(), layout.part(), layout.shape());
      writer = new RelationWriter(layout, LogFileWriter.ofChanges(destination, compressor), codecs);
      open.put(key, writer);
      heldBytes += writer.file().heldBytes();
    }
    return writer;
  }

  private static boolean fillsSameFile(RelationLayout a, RelationLayout b) {
    return a.table() == b.table()
        && a.part() == b.part()
        && a.shape().version() == b.shape().version()
        && a.fields().equals(b.fields());
  }

  private void makeRoom(RelationWriter current) {
    if (current.file().isFull()) {
      finish(List.of(current));
    }
    if (heldBytes > memoryBytes) {
      List<RelationWriter> bySize = new ArrayList<>(open.values());
      bySize.sort(Comparator.comparingLong(writer -> writer.file().heldBytes()));
      int kept = bySize.size();
      for (long held = heldBytes; kept > 0 && held > memoryBytes * 3 / 4; ) {
        held -= bySize.get(--kept).file().heldBytes();
      }
      finish(bySize.subList(kept, bySize.size()));
    }
  }

  private void finish(List<RelationWriter> writers) {
    Map<RelationWriter, LogFile> durable = new ConcurrentHashMap<>();
    writers.forEach(writer -> heldBytes -= writer.file().heldBytes());
    try {
      FINISHERS.forEach(writers, writer -> durable.put(writer, writer.file().finish()));
    } finally {
      for (RelationWriter writer : writers) {
        LogFile file = durable.get(writer);
        if (file != null) {
          finished.add(new Operation.Changed(writer.layout().table(), file));
          open.remove(writer.layout().oid());
        }
      }
    }
  }

  /** Returns the files since the last call, all durable, each part's in the order of their rows. */
  public List<Operation.Changed> flush() {
    finish(List.copyOf(open.values()));
    List<Operation.Changed> files = List.copyOf(finished);
    finished.clear();
    return files;
  }

  /** Returns how many rows this writer has written in its life. An update is two. */
  public long rows() {
    return rows;
  }

  /** Deletes the files that {@link #flush} has not returned. */
  @Override
  public void close() {
    open.values().forEach(writer -> writer.file().close());
    open.clear();
    finished.forEach(changed -> LogFileWriter.discard(lake, changed.file().path()));
    finished.clear();
    compressor.close();
  }
}
