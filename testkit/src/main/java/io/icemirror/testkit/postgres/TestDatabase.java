package io.icemirror.testkit.postgres;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** One database of a {@link TestPostgres}. Each call takes its own superuser connection. */
public record TestDatabase(TestPostgres server, String name) implements AutoCloseable {
  /** Returns the superuser's libpq URI, password included. */
  public String url() {
    return url(TestPostgres.USER, server.password());
  }

  public String url(String user, String password) {
    return url(user, password, address(server));
  }

  private String url(String user, String password, String hosts) {
    return "postgresql://%s:%s@%s/%s"
        .formatted(encode(user), encode(password), hosts, encode(name));
  }

  /** Returns the superuser's URI with a second host, to fail over to. */
  public String urlWith(TestPostgres standby) {
    return url(TestPostgres.USER, server.password(), address(server) + "," + address(standby));
  }

  private static String address(TestPostgres of) {
    return of.host() + ":" + of.port();
  }

  /** Returns the JDBC URL, without credentials. */
  public String jdbcUrl() {
    return "jdbc:postgresql://%s/%s".formatted(address(server), encode(name));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  public Connection connect() throws SQLException {
    return connect(new Properties());
  }

  /** Connects with these pgjdbc properties, which may name another user. */
  public Connection connect(Properties extra) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", TestPostgres.USER);
    properties.setProperty("password", server.password());
    properties.setProperty("sslmode", "disable");
    properties.putAll(extra);
    return Objects.requireNonNull(new Driver().connect(jdbcUrl(), properties));
  }

  /** Runs the texts in one session. Each is its own transaction, unless it says otherwise. */
  public void execute(String... statements) {
    try (Connection connection = connect()) {
      for (String statement : statements) {
        Sql.execute(connection, statement);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns a query's rows, each value as text. */
  public List<List<@Nullable String>> rows(String query) {
    try (Connection connection = connect()) {
      return Sql.rows(connection, query);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns the first value of a query, which must not be NULL. */
  public String value(String query) {
    return Objects.requireNonNull(rows(query).get(0).get(0), query);
  }

  public long number(String query) {
    return Long.parseLong(value(query));
  }

  /** Drops this database's replication slots, ending the sessions that hold them. */
  public void dropSlots() {
    execute(
        """
        DO $$
        DECLARE slot record;
        BEGIN
          FOR attempt IN 1..1200 LOOP
            SELECT * INTO slot FROM pg_replication_slots WHERE database = current_database();
            EXIT WHEN NOT FOUND;
            BEGIN
              PERFORM pg_terminate_backend(slot.active_pid, 1000);
              PERFORM pg_drop_replication_slot(slot.slot_name);
            EXCEPTION WHEN object_in_use OR undefined_object THEN
              PERFORM pg_sleep(0.05);
            END;
          END LOOP;
        END $$
        """);
  }

  /** Drops the database and its slots. */
  @Override
  public void close() {
    dropSlots();
    server.database("postgres").execute("DROP DATABASE " + Sql.quote(name) + " WITH (FORCE)");
  }
}
