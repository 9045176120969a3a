package io.icemirror.postgres.stream;

import io.icemirror.postgres.catalog.Names;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.Sessions;
import io.icemirror.postgres.connect.KeepAliveSockets;
import io.icemirror.postgres.connect.ReadAheadSocket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A replication connection, and the stream on it once started. Used by one thread.
 *
 * <p>It speaks the protocol itself because the driver's own stream blocks on the socket. A reader
 * that does makes the server pay for a wake-up with every small message, which halves its speed.
 */
final class ReplicationChannel {
  // The reader is behind the server if so much waits in the socket, or so much came in one burst.
  private static final int PLENTY_BYTES = 64 << 10;
  private static final int LONG_BURST_BYTES = 1 << 20;

  /** What the driver and TLS may have taken from the socket and not yet handed on. */
  private static final int BUFFERED_BYTES = 32 << 10;

  /** The type and the length that come before each message. */
  private static final int FRAME_BYTES = 5;

  private final Connection connection;
  private final @Nullable ReadAheadSocket socket;
  private @Nullable CopyDual stream;

  // How much to read before the next look at the socket, and whether a pause may come first.
  private long budget;
  private boolean mayPause;

  ReplicationChannel(Sessions sessions) throws SQLException {
    KeepAliveSockets.takeNewest();
    connection = sessions.openReplication("stream");
    socket = KeepAliveSockets.takeNewest().orElse(null);
    // On a silent connection the server should have freed the slot by the time that we give up.
    Queries.execute(
        connection, "SET wal_sender_timeout = " + connection.getNetworkTimeout() / 4 * 3);
  }

  Connection connection() {
    return connection;
  }

  int serverProcess() throws SQLException {
    return connection.unwrap(PGConnection.class).getBackendPID();
  }

  /** Takes the slot, and asks for the transactions whose commit starts at this LSN or later. */
  void start(Names names, long lsn) throws SQLException {
    stream =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyDual(
                names
                    .sql(
                        "START_REPLICATION SLOT @schema@ LOGICAL %s (proto_version '1', publication_names '@schema@')")
                    .formatted(LogSequenceNumber.valueOf(lsn).asString()));
  }

  /**
   * Returns the next message, or null if the caller should pause. Even when told not to block, the
   * driver waits a millisecond, so it would never find a busy server's socket empty.
   */
  byte @Nullable [] poll() throws SQLException, IOException {
    if (budget <= 0) {
      budget = nextBurst();
    }
    byte[] message = budget > 0 ? read() : null;
    mayPause &= message != null;
    budget = message == null ? 0 : budget - FRAME_BYTES - message.length;
    return message;
  }

  private int nextBurst() throws IOException {
    if (socket == null) {
      return PLENTY_BYTES;
    }
    if (mayPause && socket.getInputStream().available() < PLENTY_BYTES) {
      return 0;
    }
    int gathered = socket.gather();
    mayPause = gathered < LONG_BURST_BYTES;
    return Math.max(gathered, BUFFERED_BYTES);
  }

  private byte @Nullable [] read() throws SQLException, IOException {
    CopyDual open = Objects.requireNonNull(stream);
    byte[] message = open.readFromCopy(false);
    // Under TLS the driver does not see bytes that have yet to be decrypted.
    if (message == null
        && open.isActive()
        && socket != null
        && socket.getInputStream().available() > 0) {
      message = open.readFromCopy(true);
    }
    if (message == null && !open.isActive()) {
      throw new SQLException("Postgres ended the stream", "57P01");
    }
    return message;
  }

  /**
   * Tells the server that we are alive.
   *
   * @param confirmed the LSN before which the slot may let go; 0 confirms nothing. A server that is
   *     shutting down waits until we confirm all that it sent, unless our last word was 0
   */
  void report(long received, long confirmed, boolean wantReply) throws SQLException {
    byte[] update =
        ByteBuffer.allocate(34)
            .put((byte) 'r')
            .putLong(received)
            .putLong(confirmed)
            .putLong(confirmed)
            .putLong((System.currentTimeMillis() - Messages.EPOCH_MILLIS) * 1000)
            .put((byte) (wantReply ? 1 : 0))
            .array();
    CopyDual open = Objects.requireNonNull(stream);
    open.writeToCopy(update, 0, update.length);
    open.flushCopy();
  }
}
