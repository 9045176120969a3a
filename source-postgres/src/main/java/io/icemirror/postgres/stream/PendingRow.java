package io.icemirror.postgres.stream;

import io.icemirror.postgres.expression.BatchQuery.Answer;
import io.icemirror.postgres.expression.BatchQuery.Question;
import io.icemirror.postgres.stream.RowMessage.Tuple;
import java.io.ByteArrayOutputStream;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A change that waits for Postgres to evaluate its old and its new row. */
final class PendingRow {
  /** One row's question, and in time its answer. An old and a new row may share one. */
  static final class Evaluation {
    final Question question;
    @Nullable Answer answer;

    Evaluation(Question question) {
      this.question = question;
    }

    Answer answer() {
      return Objects.requireNonNull(answer);
    }
  }

  /** What a question says of a generated value that is as it was, since all its inputs are. */
  static final char UNCHANGED = 'u';

  private static final int SPARE_BYTES = 64;

  final Route route;
  final RowMessage message;
  final long xid;

  @Nullable Evaluation before;
  @Nullable Evaluation after;

  /** Why the change cannot be followed, as the reason for a snapshot. */
  @Nullable String failure;

  /** Whether the failure refuses the table. */
  boolean refuses;

  PendingRow(Route route, RowMessage message, long xid) {
    this.route = route;
    this.message = message;
    this.xid = xid;
  }

  boolean isSettled() {
    Evaluation last = after != null ? after : before;
    return failure != null || (last != null && last.answer != null);
  }

  /**
   * Returns the change as the mirror sees it, with the generated values after the others. An update
   * that moves a row into the filter is an insert, and one that moves it out is a delete.
   *
   * @return empty if the row is hidden
   */
  Optional<byte[]> completed() throws RowRewriter.UnreadableException {
    boolean is = after != null && after.answer().passes();
    // An update without an old row has kept its key, and the filter reads nothing else.
    boolean was = before != null ? before.answer().passes() : is && message.kind() == 'U';
    if (!was && !is) {
      return Optional.empty();
    }
    byte[] sent = message.bytes();
    ByteArrayOutputStream out = new ByteArrayOutputStream(sent.length + SPARE_BYTES);
    out.write(sent, 0, Messages.BODY);
    out.write(!was ? 'I' : is ? 'U' : 'D');
    out.write(sent, Messages.BODY + 1, Integer.BYTES);
    if (was && before != null) {
      write(Objects.requireNonNull(message.before()), before, false, out);
    }
    if (is && after != null) {
      write(Objects.requireNonNull(message.after()), after, !was, out);
    }
    return Optional.of(out.toByteArray());
  }

  private void write(Tuple tuple, Evaluation evaluation, boolean whole, ByteArrayOutputStream out)
      throws RowRewriter.UnreadableException {
    String wanted = evaluation.question.wanted();
    out.write(tuple.tag());
    writeNumber(tuple.size() + wanted.length(), Short.BYTES, out);
    if (whole && message.kind() == 'U') {
      writeFilled(tuple, wanted, out);
    } else {
      tuple.copy(0, tuple.size(), out);
    }
    for (int output = 0; output < wanted.length(); output++) {
      byte[] value = evaluation.answer().values().get(output);
      if (value == null) {
        out.write(wanted.charAt(output) == UNCHANGED ? 'u' : 'n');
      } else {
        out.write('t');
        writeNumber(value.length, Integer.BYTES, out);
        out.writeBytes(value);
      }
    }
  }

  /** The target has no earlier row that could give the unchanged values of one that moves in. */
  private void writeFilled(Tuple tuple, String wanted, ByteArrayOutputStream out)
      throws RowRewriter.UnreadableException {
    Tuple old = Objects.requireNonNull(message.before());
    boolean lacking = wanted.indexOf(UNCHANGED) >= 0;
    for (int place = 0; place < tuple.size(); place++) {
      boolean unchanged = tuple.kind(place) == 'u';
      lacking |= unchanged && old.kind(place) == 'n' && route.layout().fields().get(place) != 0;
      (unchanged ? old : tuple).copy(place, place + 1, out);
    }
    if (lacking) {
      throw new RowRewriter.UnreadableException(
          "an update moved a row into the filter and left out a large value");
    }
  }

  private static void writeNumber(int number, int bytes, ByteArrayOutputStream out) {
    for (int shift = Byte.SIZE * (bytes - 1); shift >= 0; shift -= Byte.SIZE) {
      out.write(number >>> shift);
    }
  }
}
