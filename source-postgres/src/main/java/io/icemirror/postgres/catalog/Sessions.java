package io.icemirror.postgres.catalog;

import io.icemirror.postgres.connect.PostgresConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connections of one task. A thread that reads a socket cannot be interrupted, so stopping the
 * task aborts them all. Thread-safe.
 */
public final class Sessions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);

  private final PostgresConnector connector;
  private final List<Connection> connections = new ArrayList<>();
  private boolean closed;

  public Sessions(PostgresConnector connector) {
    this.connector = connector;
  }

  public Connection open(String purpose) throws SQLException {
    return adopt(connector.open(purpose));
  }

  public Connection openReplication(String purpose) throws SQLException {
    Properties properties = new Properties();
    // With a login time-out the driver would connect on another thread.
    properties.setProperty("loginTimeout", "0");
    return adopt(connector.openReplication(purpose, properties));
  }

  private synchronized Connection adopt(Connection connection) throws SQLException {
    if (closed) {
      abort(connection);
      throw new SQLException("The job is stopping", "08003");
    }
    for (Iterator<Connection> each = connections.iterator(); each.hasNext(); ) {
      if (each.next().isClosed()) {
        each.remove();
      }
    }
    connections.add(connection);
    return connection;
  }

  /** Ends a connection that no other thread is using, if there is one, with a goodbye. */
  public static void end(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LOG.debug("Could not close a connection", e);
    }
  }

  /** Ends a connection at once, whatever it is doing. */
  public static void abort(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("Could not abort a connection", e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    connections.forEach(Sessions::abort);
  }
}
