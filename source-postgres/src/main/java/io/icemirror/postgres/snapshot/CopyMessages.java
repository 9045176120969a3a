package io.icemirror.postgres.snapshot;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.rows.RowLimit;
import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.util.PSQLState;

/**
 * The data messages of one {@code COPY TO STDOUT}, each read into the same array.
 *
 * <p>The driver makes an array for every row, and takes locks for it. So rows are taken straight
 * from its stream, above any encryption; notices, errors and the end of the copy are left to it.
 */
final class CopyMessages {
  private static final int COPY_DATA = 'd';
  private static final int USUAL_BYTES = 64 << 10;

  private final TableName table;
  private final PGStream stream;
  private final CopyOut copy;
  private final byte[] usual = new byte[USUAL_BYTES];
  private byte[] bytes = usual;

  /** Starts the statement. After any failure the connection is fit only to be closed. */
  CopyMessages(Connection connection, TableName table, String statement) throws SQLException {
    BaseConnection driver = connection.unwrap(BaseConnection.class);
    this.table = table;
    this.stream = streamOf(driver);
    this.copy = driver.getCopyAPI().copyOut(statement);
  }

  private static PGStream streamOf(BaseConnection driver) {
    try {
      Field field = QueryExecutorBase.class.getDeclaredField("pgStream");
      field.setAccessible(true);
      return (PGStream) field.get(driver.getQueryExecutor());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This is not the Postgres driver that icemirror comes with. Take the other one off the class path.",
          e);
    }
  }

  /** Reads a message into the start of {@link #bytes}. Returns its length, or -1 at the end. */
  int next() throws SQLException {
    try {
      if (stream.peekChar() != COPY_DATA) {
        return nextThroughDriver();
      }
      stream.receiveChar();
      int length = stream.receiveInteger4() - Integer.BYTES;
      RowLimit.check(length, table);
      bytes = length <= usual.length ? usual : new byte[length];
      stream.receive(bytes, 0, length);
      return length;
    } catch (IOException e) {
      throw new SQLException(
          "The connection broke during the copy: " + e, PSQLState.CONNECTION_FAILURE.getState(), e);
    }
  }

  private int nextThroughDriver() throws SQLException {
    byte[] message = copy.readFromCopy();
    if (message == null) {
      return -1;
    }
    RowLimit.check(message.length, table);
    bytes = message;
    return message.length;
  }

  byte[] bytes() {
    return bytes;
  }
}
