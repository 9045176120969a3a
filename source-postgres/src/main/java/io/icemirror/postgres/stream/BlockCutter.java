package io.icemirror.postgres.stream;

import io.icemirror.core.commit.BlockHeader;
import io.icemirror.core.model.Operation;
import io.icemirror.core.runtime.Clock;
import io.icemirror.postgres.rows.RelationLayout;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers messages into blocks, and cuts them where {@link BlockHeader} requires. */
final class BlockCutter {
  /** Takes a finished block, and waits for room if need be. */
  interface Outlet {
    void emit(byte[] block, long eventTime) throws SQLException, InterruptedException;
  }

  /** A transaction that spans blocks costs files of its own, so it gets some more room first. */
  private static final int FRAGMENT_BYTES = 2 * Block.FULL_BYTES;

  private static final int CAPACITY = FRAGMENT_BYTES + Block.FULL_BYTES / 4;
  private static final int FRAME = Integer.BYTES + Long.BYTES;

  private final long epoch;
  private final Clock clock;
  private final Outlet outlet;
  private final LargeRowWriter largeRows;
  private final Set<Route> routes = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Operation> operations = new ArrayList<>();
  private ByteBuffer buffer = ByteBuffer.allocate(CAPACITY);
  private @Nullable Route lastRoute;
  private long number;
  private long segment;
  private long endLsn;
  private long lastChangeLsn;
  private long emittedLsn = -1;
  private long commitTime;
  private boolean holdsCommits;

  // The open transaction: its Begin message, and where its rows start in the buffer (-1 if none
  // do).
  private byte @Nullable [] begin;
  private int start = -1;
  private boolean fragmented;

  BlockCutter(long epoch, long startLsn, Clock clock, Outlet outlet, LargeRowWriter largeRows) {
    this.clock = clock;
    this.largeRows = largeRows;
    this.epoch = epoch;
    this.endLsn = startLsn;
    this.outlet = outlet;
  }

  void begin(byte[] message) {
    begin = message;
  }

  void row(Route route, byte[] message) throws SQLException, InterruptedException {
    if (start < 0) {
      start = buffer.position();
      append(Objects.requireNonNull(begin));
    }
    append(message);
    if (route != lastRoute) {
      routes.add(route);
      lastRoute = route;
    }
    if (buffer.position() >= FRAGMENT_BYTES) {
      emitEarlierTransactions();
      if (buffer.position() >= FRAGMENT_BYTES) {
        emitFragment();
      }
    }
  }

  /** Writes a row to a file, which is placed before the next operation or the commit. */
  void largeRow(RelationLayout layout, RowRewriter.Row row)
      throws SQLException, InterruptedException {
    byte[] opening = Objects.requireNonNull(begin);
    ByteBuffer framed =
        ByteBuffer.allocate(2 * (FRAME - Messages.BODY) + opening.length + row.message().length);
    frame(opening, framed);
    frame(row.message(), framed);
    largeRows.write(layout, framed.array(), row.outside());
  }

  /** Places operations at this point of the open transaction. */
  void place(List<Operation> placed) throws SQLException, InterruptedException {
    emitEarlierTransactions();
    if (start >= 0) {
      emitFragment();
    }
    segment++;
    fragmented = true;
    operations.addAll(largeRows.flush());
    operations.addAll(placed);
  }

  /** Adds a marker. Its order within an entry does not matter, so it needs no cut. */
  void mark(Operation marker) {
    operations.add(marker);
    holdsCommits = true;
  }

  void commit(long transactionEnd, long time) throws SQLException, InterruptedException {
    if (largeRows.holdsRows()) {
      place(List.of());
    }
    if (start >= 0 || fragmented) {
      holdsCommits = true;
      lastChangeLsn = transactionEnd;
    }
    commitTime = time;
    endLsn = transactionEnd;
    begin = null;
    start = -1;
    fragmented = false;
    if (buffer.position() >= Block.FULL_BYTES) {
      flush();
    }
  }

  /** Notes that the server has sent every transaction that committed before this LSN. */
  void passed(long lsn) {
    if (begin == null) {
      endLsn = Math.max(endLsn, lsn);
    }
  }

  /** Returns the LSN before which every transaction has come. */
  long endLsn() {
    return endLsn;
  }

  /** Returns the end of the last transaction that had rows or operations for the log. */
  long lastChangeLsn() {
    return lastChangeLsn;
  }

  /** Returns how many blocks have been emitted. */
  long blocks() {
    return number;
  }

  boolean inTransaction() {
    return begin != null;
  }

  /** Emits the whole transactions so far or, if there are none, how far the stream has come. */
  void flush() throws SQLException, InterruptedException {
    if (begin == null && (holdsCommits || endLsn > emittedLsn)) {
      emit(buffer.position(), true);
    }
  }

  private void emitEarlierTransactions() throws SQLException, InterruptedException {
    if (holdsCommits) {
      emit(start < 0 ? buffer.position() : start, true);
      start = Math.min(start, 0);
    }
  }

  private void emitFragment() throws SQLException, InterruptedException {
    if (!fragmented) {
      segment++;
      fragmented = true;
    }
    emit(buffer.position(), false);
    start = -1;
  }

  private void emit(int length, boolean whole) throws SQLException, InterruptedException {
    BlockHeader header =
        new BlockHeader(epoch, ++number, segment, whole, endLsn, commitTime, operations);
    byte[] block = Block.encode(header, routes, buffer.array(), length);
    long eventTime =
        holdsCommits
            ? commitTime
            : begin == null ? clock.millis() : Messages.commitTimeOfBegin(begin);
    buffer.flip().position(length);
    if (!buffer.hasRemaining()) {
      routes.clear();
      lastRoute = null;
    }
    // One huge row should not keep its room for ever.
    buffer =
        buffer.capacity() > CAPACITY && buffer.remaining() < CAPACITY
            ? ByteBuffer.allocate(CAPACITY).put(buffer)
            : buffer.compact();
    operations.clear();
    holdsCommits = false;
    emittedLsn = endLsn;
    outlet.emit(block, eventTime);
  }

  private void append(byte[] message) {
    int length = message.length - Messages.BODY;
    if (buffer.remaining() < FRAME + length) {
      buffer =
          ByteBuffer.allocate(Math.addExact(buffer.position(), FRAME + length + Block.FULL_BYTES))
              .put(buffer.flip());
    }
    frame(message, buffer);
  }

  private static void frame(byte[] message, ByteBuffer into) {
    int length = message.length - Messages.BODY;
    into.putInt(length).put(message, 1, Long.BYTES).put(message, Messages.BODY, length);
  }
}
