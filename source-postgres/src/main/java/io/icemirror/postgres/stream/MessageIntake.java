package io.icemirror.postgres.stream;

import io.icemirror.postgres.catalog.TextConverter;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.postgres.rows.HeapReservation;
import io.icemirror.postgres.rows.RowLimit;
import io.icemirror.postgres.rows.RowTooLargeException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands messages on to the dispatcher, and deals with those that it cannot take as they come: large
 * rows, text that is not UTF-8, and transactions that Postgres cannot send.
 *
 * <p>Postgres ends the stream at a row whose text passes 1 GB, each time it gets there. The rest of
 * that transaction is then read in binary, which is half as large, only to learn which tables need
 * a snapshot. If that fails too, the transaction is passed over, and every table needs one.
 */
final class MessageIntake {
  private static final Logger LOG = LoggerFactory.getLogger(MessageIntake.class);
  private static final int NOTICE_FIELD = 1;
  private static final String UNSENDABLE = "Postgres could not send a row of a transaction";

  private final ReplicationChannel channel;
  private final MessageDispatcher dispatcher;
  private final EvaluationQueue queue;
  private final BlockCutter cutter;
  private final KeepAlive keepAlive;
  private final @Nullable TextConverter converter;
  private final Map<Long, RowRewriter> rewriters = new HashMap<>();

  // The open transaction: its Begin, and how many of its changes have been dealt with.
  private byte @Nullable [] begin;
  private long changes;

  // While it is read again in binary: how many changes are still to come a second time.
  private boolean replaying;
  private long repeated;

  MessageIntake(
      ReplicationChannel channel,
      MessageDispatcher dispatcher,
      EvaluationQueue queue,
      BlockCutter cutter,
      KeepAlive keepAlive) {
    this.channel = channel;
    this.dispatcher = dispatcher;
    this.queue = queue;
    this.cutter = cutter;
    this.keepAlive = keepAlive;
    this.converter = channel.converter().orElse(null);
  }

  /** Takes what {@link ReplicationChannel#poll} has just returned. */
  void accept(byte[] message) throws SQLException, IOException, InterruptedException {
    byte kind = message[Messages.BODY];
    boolean row = kind == 'I' || kind == 'U' || kind == 'D';
    if (kind == 'B') {
      begin = message;
      changes = 0;
    } else if (row || kind == 'T') {
      changes++;
    }
    if (channel.unread() == 0 && converter == null && !replaying) {
      queue.accept(message);
      return;
    }
    MessageBody rest = channel.takeUnread(keepAlive);
    if (!replaying || changes > repeated || (!row && kind != 'T')) {
      acceptUnusual(kind, row, message, rest);
    }
    rest.skip(rest.remaining());
  }

  private void acceptUnusual(byte kind, boolean row, byte[] message, MessageBody rest)
      throws SQLException, IOException, InterruptedException {
    if (!row) {
      acceptOther(kind, whole(message, rest));
    } else if (!dispatcher.isNotice(Messages.relationOf(message))) {
      acceptRow(message, rest);
    } else if (kind == 'I') {
      acceptNotice(message, rest);
    } else {
      queue.accept(message);
    }
  }

  private static byte[] whole(byte[] head, MessageBody rest)
      throws SQLException, IOException, InterruptedException {
    byte[] message = Arrays.copyOf(head, head.length + rest.remaining());
    rest.read(message, head.length, rest.remaining());
    return message;
  }

  private void acceptOther(byte kind, byte[] message) throws SQLException, InterruptedException {
    queue.accept(
        kind == 'R' && converter != null
            ? Messages.withNames(message, converter::convertWithMarks)
            : message);
    if (kind == 'C' && replaying) {
      resumeAfterTransaction();
    }
  }

  private void acceptNotice(byte[] head, MessageBody rest)
      throws SQLException, IOException, InterruptedException {
    if (replaying || rest.remaining() > RowLimit.ROW_BYTES / 2) {
      queue
          .drained()
          .distrust(table -> true, "the description of a schema change could not be read");
      return;
    }
    byte[] sent = whole(head, rest);
    if (converter == null) {
      queue.accept(sent);
      return;
    }
    byte[] message = Messages.withValues(sent, converter::convertWithMarks);
    queue.accept(message);
    String text = Messages.inserted(message, NOTICE_FIELD);
    if (text.indexOf(TextConverter.MARK) >= 0) {
      // The mark may stand in a new column's default, which must not pass for the rows' value.
      queue
          .drained()
          .distrust(
              table -> text.contains(Long.toString(table)),
              "a name or a default cannot be converted from %s to UTF-8"
                  .formatted(converter.encoding()));
    }
  }

  private void acceptRow(byte[] head, MessageBody rest)
      throws SQLException, IOException, InterruptedException {
    Route route = queue.routeFor(Messages.relationOf(head));
    if (route == null) {
      return;
    }
    if (rest.remaining() > 0) {
      HeapReservation room = reserve(rest.remaining());
      try {
        rewrite(route, head, rest);
      } finally {
        room.close();
      }
    } else if (replaying) {
      giveUp(route, UNSENDABLE);
    } else if (Messages.hasOnlyAscii(head)) {
      queue.accept(head);
    } else {
      rewrite(route, head, MessageBody.of(head));
    }
  }

  private HeapReservation reserve(int bytes) throws SQLException, InterruptedException {
    Optional<HeapReservation> room = HeapReservation.tryTake(bytes);
    while (room.isEmpty()) {
      keepAlive.send();
      room = HeapReservation.tryTake(bytes);
    }
    return room.get();
  }

  private void rewrite(Route route, byte[] head, MessageBody body)
      throws SQLException, IOException, InterruptedException {
    RowRewriter rewriter = rewriters.get(route.relation().oid());
    if (rewriter == null || rewriter.route() != route) {
      rewriter = new RowRewriter(route, dispatcher.limits(), converter);
      rewriters.put(route.relation().oid(), rewriter);
    }
    try {
      RowRewriter.Row row = rewriter.rewrite(head, body);
      if (replaying) {
        giveUp(route, UNSENDABLE);
      } else {
        queue.row(route, row.message(), row.outside());
      }
    } catch (RowTooLargeException e) {
      if (route.hidesRows()) {
        // The snapshot refuses the table only if the row passes the filter.
        giveUp(route, "a row is too large to be filtered in the stream");
      } else {
        refuse(route, Objects.requireNonNull(e.getMessage()));
      }
    } catch (RowRewriter.UnreadableException e) {
      // The row may be gone again. If it is not, the snapshot fails, and that refuses the table.
      giveUp(route, Objects.requireNonNull(e.getMessage()));
    }
  }

  /** The queued rows come first, and may leave the relation with another route, or with none. */
  private void giveUp(Route route, String reason) throws SQLException, InterruptedException {
    Route now = queue.drained().routeFor(route.relation().oid());
    if (now != null) {
      dispatcher.giveUp(now, reason);
    }
  }

  private void refuse(Route route, String reason) throws SQLException, InterruptedException {
    Route now = queue.drained().routeFor(route.relation().oid());
    if (now != null) {
      dispatcher.refuse(now, reason);
    }
  }

  /** Gets past the open transaction if Postgres cannot print one of its rows; else throws. */
  void recover(SQLException failure) throws SQLException, InterruptedException {
    if (!queue.inTransaction() || !PostgresConnector.isAboutValue(failure)) {
      throw failure;
    }
    byte[] open = Objects.requireNonNull(begin);
    if (replaying) {
      LOG.warn("Copying every table again, because {}", UNSENDABLE);
      queue.drained().distrust(table -> true, UNSENDABLE);
      queue.accept(Messages.commitOf(open));
      resumeAfterTransaction();
    } else {
      LOG.warn("{}, so the tables that it changed after that row are copied again", UNSENDABLE);
      replaying = true;
      repeated = changes;
      channel.restartInBinary(Messages.commitLsnOfBegin(open));
    }
  }

  private void resumeAfterTransaction() throws SQLException, InterruptedException {
    replaying = false;
    queue.drain();
    cutter.flush();
    channel.restart(cutter.endLsn());
  }
}
