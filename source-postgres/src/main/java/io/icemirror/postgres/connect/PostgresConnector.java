package io.icemirror.postgres.connect;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import io.icemirror.core.runtime.Secret;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.values.SessionSettings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.Driver;

/** Opens connections to the source's primary. Thread-safe; secrets are read at each connect. */
public final class PostgresConnector {
  private static final int CONNECT_SECONDS = 20;
  private static final int SILENCE_SECONDS = 60;

  /** Overrides what a DBA may have set for the role or the database. */
  private static final Map<String, String> SESSION =
      Map.of(
          "statement_timeout", "0",
          "lock_timeout", "0",
          "idle_in_transaction_session_timeout", "0",
          "idle_session_timeout", "0",
          "transaction_timeout", "0",
          "default_transaction_read_only", "off",
          "default_transaction_isolation", "read committed",
          // The server, too, should notice a vanished peer, and free the slot and its locks.
          "tcp_keepalives_idle", Integer.toString(KeepAliveSockets.IDLE_SECONDS),
          "tcp_keepalives_interval", Integer.toString(KeepAliveSockets.INTERVAL_SECONDS),
          "tcp_keepalives_count", Integer.toString(KeepAliveSockets.PROBES));

  /**
   * Our commits wait for the disk, since a write that a crash undoes would look like a restore.
   * They wait for no standby: one that is promoted without them is seen to be behind the log.
   */
  private static final Map<String, String> COMMITS = Map.of("synchronous_commit", "local");

  /** Ends a statement whose client has left, even in a lock's queue. Not every system can. */
  private static final String NOTICE_DEPARTURE =
      " UNION ALL SELECT 'client_connection_check_interval', '2s' WHERE pg_catalog.version() LIKE '%linux%'";

  // Settings that this version of Postgres lacks are skipped.
  private static final String PREPARE =
      Stream.of(SESSION, COMMITS, SessionSettings.ALL)
          .flatMap(settings -> settings.entrySet().stream())
          .map(setting -> "('%s', '%s')".formatted(setting.getKey(), setting.getValue()))
          .collect(
              Collectors.joining(
                  ", ",
                  "SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.count(pg_catalog.set_config(name, value, false)) FROM (VALUES ",
                  NOTICE_DEPARTURE
                      + ") s (name, value) WHERE pg_catalog.current_setting(name, true) IS NOT NULL"));

  private final String mirror;
  private final Secret url;
  private final Map<String, String> environment;

  public PostgresConnector(String mirror, SourceConfig config) {
    this(mirror, config.url(), System.getenv());
  }

  PostgresConnector(String mirror, Secret url, Map<String, String> environment) {
    this.mirror = mirror;
    this.url = url;
    this.environment = environment;
  }

  /**
   * Opens an ordinary connection. It fails once the server has been silent for a minute (or the
   * URL's {@code socketTimeout}) in the middle of a statement; see {@link #allowSilence}.
   *
   * @throws MirrorException if no host of the URL is a primary that admits us
   */
  public Connection open(String purpose) {
    return connect(purpose, new Properties());
  }

  /** Opens a logical replication connection, which also takes plain SQL. */
  public Connection openReplication(String purpose, Properties extra) {
    Properties properties = new Properties();
    properties.setProperty("replication", "database");
    properties.setProperty("preferQueryMode", "simple");
    // The stream asks for text as the database stores it, and converts it by itself.
    properties.setProperty("allowEncodingChanges", "true");
    properties.putAll(extra);
    return connect(purpose, properties);
  }

  /**
   * Lets statements wait for any time, as the creation of a slot may. Only TCP's keep-alive then
   * watches the connection.
   */
  public static void allowSilence(Connection connection) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, 0);
  }

  /** Returns where connections go, without the password. */
  public String describe() {
    return Endpoint.allOf(url, environment).stream()
        .map(Endpoint::toString)
        .collect(Collectors.joining(", "));
  }

  /**
   * Words a failure for the user, as "Cannot {@code doing}: cause. Remedy."
   *
   * @param doing a verb phrase, such as "create the slot"
   */
  public static MirrorException explain(String doing, SQLException failure) {
    Diagnosis diagnosis = Diagnosis.of(failure);
    return new MirrorException(diagnosis.kind(), diagnosis.message(doing), failure);
  }

  /**
   * Returns whether Postgres failed at a value that it can never send: one that needs a buffer or a
   * single allocation of over 1 GB, or that has no text in UTF-8.
   */
  public static boolean isAboutValue(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return Set.of("54000", "22P05", "22021").contains(state)
        || String.valueOf(failure.getMessage()).contains("invalid memory alloc request size");
  }

  private Connection connect(String purpose, Properties extra) {
    List<MirrorException> failures = new ArrayList<>();
    for (Endpoint endpoint : Endpoint.allOf(url, environment)) {
      try {
        Optional<Connection> primary = connectIfPrimary(endpoint, purpose, extra);
        if (primary.isPresent()) {
          return primary.get();
        }
        failures.add(
            new MirrorException(
                Kind.PASSING,
                "Postgres at %s is a standby. Name the primary in source.url, or list all hosts."
                    .formatted(endpoint)));
      } catch (SQLException e) {
        failures.add(explain("connect to Postgres at " + endpoint, e));
      }
    }
    throw new MirrorException(
        failures.stream().allMatch(failure -> failure.kind() == Kind.PASSING)
            ? Kind.PASSING
            : Kind.NEEDS_ACTION,
        failures.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")),
        failures.get(0).getCause());
  }

  private Optional<Connection> connectIfPrimary(Endpoint endpoint, String purpose, Properties extra)
      throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("connectTimeout", Integer.toString(CONNECT_SECONDS));
    properties.setProperty("socketTimeout", Integer.toString(SILENCE_SECONDS));
    properties.setProperty("socketFactory", KeepAliveSockets.class.getName());
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("sslResponseTimeout", Integer.toString(CONNECT_SECONDS * 1000));
    properties.putAll(endpoint.options());
    properties.setProperty("ApplicationName", "icemirror " + mirror + " " + purpose);
    properties.setProperty("assumeMinServerVersion", "10");
    properties.putAll(extra);
    // The driver's own connect time-out covers only TCP's handshake, and not the login.
    int silenceSeconds = Integer.parseInt(properties.getProperty("socketTimeout"));
    properties.setProperty("socketTimeout", properties.getProperty("connectTimeout"));

    // DriverManager would hide a driver that a job's own class loader brought.
    Connection connection =
        Objects.requireNonNull(new Driver().connect(endpoint.jdbcUrl(), properties));
    boolean primary = false;
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(PREPARE)) {
      connection.setNetworkTimeout(Runnable::run, silenceSeconds * 1000);
      if (result.next() && !result.getBoolean(1)) {
        MoneyLocale.adopt(connection);
        primary = true;
      }
    } finally {
      if (!primary) {
        connection.close();
      }
    }
    return primary ? Optional.of(connection) : Optional.empty();
  }
}
