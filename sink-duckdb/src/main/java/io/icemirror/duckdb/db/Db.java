package io.icemirror.duckdb.db;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs statements on one connection, and keeps track of its transaction and temporary objects. */
public final class Db {
  /** The schema of the mirror's own objects. */
  public static final String SCHEMA = "icemirror";

  /** Reads the current row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Takes a whole result. */
  public interface ResultReader {
    void read(ResultSet result) throws SQLException;
  }

  private final Connection connection;
  private final String database;
  private final Deque<String> cleanUps = new ArrayDeque<>();

  private int temporaries;
  private boolean inTransaction;
  private volatile @Nullable Statement running;

  private volatile boolean cancelled;

  /** Takes the name under which the target is attached; a user may attach other databases. */
  public Db(Connection connection, String database) {
    this.connection = connection;
    this.database = database;
  }

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public static String literal(Instant time) {
    return "CAST('" + time + "' AS TIMESTAMPTZ)";
  }

  /** Returns the failure of a user's statement. */
  public static MirrorException refusal(String message) {
    return new MirrorException(MirrorException.Kind.NEEDS_ACTION, message);
  }

  /** Returns DuckDB's own words for a failure, without the driver's wrapping. */
  public static String reason(SQLException failure) {
    String message = String.valueOf(failure.getMessage());
    String wrapping = "pending query result\nError: ";
    int at = message.indexOf(wrapping);
    return at < 0 ? message : message.substring(at + wrapping.length());
  }

  /** Runs a user's statement. Only a query calls the reader. */
  public void run(String sql, ResultReader reader) {
    requireNotCancelled();
    try (Statement statement = connection.createStatement()) {
      running = statement;
      if (statement.execute(sql)) {
        ResultSet first = statement.getResultSet();
        Optional<String> instead = NestedTimes.asText(sql, first.getMetaData());
        try (ResultSet result =
            instead.isPresent() ? statement.executeQuery(instead.get()) : first) {
          reader.read(result);
        }
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Reads a result to its end, since DuckDB computes only what is read. */
  public void discard(ResultSet result) throws SQLException {
    while (result.next()) {
      requireNotCancelled();
    }
  }

  public void execute(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      statement.execute();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  public <T> List<T> rows(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet result = statement.executeQuery()) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(reader.read(result));
      }
      return rows;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Returns the first value of a query that has one row. */
  public String text(String sql, @Nullable Object... parameters) {
    return rows(sql, row -> row.getString(1), parameters).get(0);
  }

  public boolean hasRows(String query, @Nullable Object... parameters) {
    return !rows("SELECT 1 FROM (" + query + ") LIMIT 1", row -> true, parameters).isEmpty();
  }

  /** Returns the columns of a query, without running it. */
  public List<Field> describe(String query) {
    return rows("DESCRIBE " + query, row -> new Field(row.getString(1), row.getString(2)));
  }

  /** Fails the running statement and all later ones, until {@link #resume}. For any thread. */
  public void cancel() {
    cancelled = true;
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException ended) {
      // It ended just now, which is what the caller wants.
    }
  }

  public void resume() {
    cancelled = false;
  }

  public String database() {
    return database;
  }

  /** Returns how to refer to a table or view of the target, whatever the search path. */
  public String qualified(TableName name) {
    return quote(database()) + "." + quote(name.schema()) + "." + quote(name.table());
  }

  /** Returns how to refer to one of the mirror's own objects. */
  public String own(String name) {
    return qualified(new TableName(SCHEMA, name));
  }

  public boolean hasOwn(String table) {
    return hasRows(
        "FROM duckdb_tables() WHERE database_name = ? AND schema_name = ? AND table_name = ?",
        database(),
        SCHEMA,
        table);
  }

  public void createOwnSchema() {
    execute("CREATE SCHEMA IF NOT EXISTS " + quote(database) + "." + SCHEMA);
  }

  /** Creates one of the mirror's own tables, unless it exists. */
  public void createOwn(String table, String columns) {
    createOwnSchema();
    execute("CREATE TABLE IF NOT EXISTS " + own(table) + " (" + columns + ")");
  }

  /** Stores a query's rows until {@link #dropTemporaries}, and returns the table's name. */
  public String temporaryTable(String query) {
    return temporary("TABLE", query);
  }

  /** Names a query until {@link #dropTemporaries}. */
  public String temporaryView(String query) {
    return temporary("VIEW", query);
  }

  public void dropTemporaries() {
    while (!cleanUps.isEmpty()) {
      execute(cleanUps.pop());
    }
  }

  /** Tells whether a transaction is open, the user's or that of {@link #atomically}. */
  public boolean inTransaction() {
    return inTransaction;
  }

  /** Notes that the user's statement began or ended a transaction. */
  public void setInTransaction(boolean open) {
    inTransaction = open;
  }

  /** Does the work in the open transaction, or else in one of its own. */
  public void atomically(Runnable work) {
    if (inTransaction) {
      work.run();
      return;
    }
    execute("BEGIN");
    inTransaction = true;
    try {
      work.run();
      dropTemporaries();
      execute("COMMIT");
      inTransaction = false;
    } catch (RuntimeException failure) {
      try {
        rollBack();
      } catch (MirrorException alsoFailed) {
        failure.addSuppressed(alsoFailed);
      }
      throw failure;
    }
  }

  /** Rolls back the open transaction, if any, and with it the temporary objects. */
  public void rollBack() {
    if (inTransaction) {
      inTransaction = false;
      cleanUps.clear();
      try (Statement statement = connection.createStatement()) {
        statement.execute("ROLLBACK");
      } catch (SQLException e) {
        throw failure(e);
      }
    }
  }

  private String temporary(String kind, String query) {
    String name = "temp.main.icemirror$" + ++temporaries;
    execute("CREATE OR REPLACE TEMP " + kind + " " + name + " AS " + query);
    cleanUps.push("DROP " + kind + " IF EXISTS " + name);
    return name;
  }

  private PreparedStatement prepare(String sql, @Nullable Object[] parameters) throws SQLException {
    requireNotCancelled();
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    running = statement;
    return statement;
  }

  private void requireNotCancelled() {
    if (cancelled) {
      throw refusal("The statement was cancelled.");
    }
  }

  private static MirrorException failure(SQLException e) {
    return new MirrorException(MirrorException.Kind.NEEDS_ACTION, reason(e), e);
  }
}
