package io.icemirror.core.storage;

import io.icemirror.core.runtime.Threads;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.ClientPool.Action;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets only one connection of this JVM have a SQLite file open.
 *
 * <p>Each job on a session cluster loads its own copy of SQLite. File locks belong to the process,
 * so two copies would not exclude each other, and closing the file in one would drop the locks of
 * the other. The copies therefore take turns, through the two things that class loaders share: an
 * interned string is the monitor, and a system property says that some copy has the file open.
 */
final class SqliteFile {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteFile.class);
  private static final long KEEP_MILLIS = 60_000;
  private static final long ASK_MILLIS = 20;

  /** This class loader's connections. Each is guarded by its key, which is the monitor. */
  private static final Map<String, Connection> OPEN = new ConcurrentHashMap<>();

  private final String key;

  SqliteFile(String uri) {
    this.key =
        ("icemirror.open." + UUID.nameUUIDFromBytes(uri.getBytes(StandardCharsets.UTF_8))).intern();
  }

  <R> R run(Supplier<Connection> opener, Action<R, Connection, SQLException> action)
      throws SQLException, InterruptedException {
    synchronized (key) {
      while (!OPEN.containsKey(key) && System.getProperty(key) != null) {
        key.notifyAll();
        key.wait(ASK_MILLIS);
      }
      Connection connection = OPEN.get(key);
      if (connection == null) {
        connection = opener.get();
        OPEN.put(key, connection);
        System.setProperty(key, "true");
        keep(connection);
      }
      try {
        return action.run(connection);
      } catch (SQLException e) {
        release();
        throw e;
      }
    }
  }

  /** Closes this class loader's connection. The next statement opens another. */
  void release() {
    synchronized (key) {
      Connection connection = OPEN.remove(key);
      if (connection != null) {
        try {
          connection.close();
        } catch (SQLException e) {
          LOG.debug("Could not close the catalog", e);
        }
        System.clearProperty(key);
        key.notifyAll();
      }
    }
  }

  /** Has a pooled thread give the connection up when another copy asks, or after a while. */
  private void keep(Connection connection) {
    Threads.pool()
        .execute(
            () -> {
              synchronized (key) {
                try {
                  if (OPEN.get(key) == connection) {
                    key.wait(KEEP_MILLIS);
                  }
                } catch (InterruptedException e) {
                  Thread.currentThread().interrupt();
                }
                if (OPEN.get(key) == connection) {
                  release();
                }
              }
            });
  }
}
