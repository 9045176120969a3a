package io.icemirror.postgres.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import io.icemirror.core.runtime.Secret;
import io.icemirror.testkit.postgres.Sql;
import io.icemirror.testkit.postgres.TestCertificate;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import io.icemirror.testkit.postgres.TestProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresConnectorTest {
  @TempDir Path folder;

  private PostgresConnector connector(String url) {
    return new PostgresConnector("shop", new Secret(url, folder.toString()), Map.of());
  }

  private static String ask(PostgresConnector connector, String query) throws SQLException {
    try (Connection connection = connector.open("test")) {
      return Sql.rows(connection, query).get(0).get(0);
    }
  }

  private MirrorException refusal(String url) {
    return catchThrowableOfType(MirrorException.class, () -> connector(url).open("test").close());
  }

  @Test
  void bothKindsOfSessionOverrideTheDatabasesSettings() throws SQLException {
    try (TestDatabase database = TestPostgres.shared().createDatabase("odd name/+é")) {
      for (String setting : List.of("statement_timeout = '1h'", "bytea_output = escape")) {
        database.execute("ALTER DATABASE " + Sql.quote(database.name()) + " SET " + setting);
      }
      PostgresConnector connector = connector(database.url());
      String query =
          "SELECT concat_ws('|', current_setting('statement_timeout'),"
              + " current_setting('application_name'), 'a'::bytea, 'epoch'::timestamptz)";
      try (Connection plain = connector.open("test");
          Connection replication = connector.openReplication("test", new Properties())) {
        for (Connection connection : List.of(plain, replication)) {
          assertThat(Sql.rows(connection, query).get(0))
              .containsExactly("0|icemirror shop test|\\x61|1970-01-01 00:00:00+00");
        }
        assertThat(Sql.rows(replication, "IDENTIFY_SYSTEM").get(0)).contains(database.name());
      }
    }
  }

  @Test
  void aRotatedPasswordIsReadAtTheNextConnect() throws Exception {
    TestDatabase database = TestPostgres.shared().database("postgres");
    database.execute("CREATE ROLE rotating LOGIN");
    String url = database.url("rotating", "SECRET").replace("SECRET", "${file:secret}");
    PostgresConnector connector = connector(url);
    for (String password : List.of("first", "s@c/o:n?d %'&+")) {
      database.execute("ALTER ROLE rotating PASSWORD " + Sql.literal(password));
      Files.writeString(folder.resolve("secret"), password);
      assertThat(ask(connector, "SELECT current_user")).isEqualTo("rotating");
    }
    Files.writeString(folder.resolve("secret"), "hunter2");
    MirrorException refused = refusal(url);
    assertThat(refused.kind()).isEqualTo(Kind.NEEDS_ACTION);
    assertThat(refused)
        .hasMessageContainingAll("rotating@", "password authentication failed", "source.url")
        .hasMessageNotContaining("hunter2");
    assertThat(refusal(TestPostgres.shared().database("absent").url()))
        .hasMessageContainingAll("does not exist", "Check the database");
  }

  @Test
  void aPasswordFileIsReadAtEachConnect() throws Exception {
    TestDatabase database = TestPostgres.shared().database("postgres");
    database.execute("CREATE ROLE listed LOGIN");
    String url = database.url("listed", "");
    Path file = folder.resolve("pgpass");
    // The driver takes this in the place of PGPASSFILE, which a test cannot set.
    System.setProperty("org.postgresql.pgpassfile", file.toString());
    try {
      for (String password : List.of("first", "se:cond")) {
        database.execute("ALTER ROLE listed PASSWORD " + Sql.literal(password));
        Files.writeString(
            file, "*:*:other:*:no\n*:*:postgres:listed:" + password.replace(":", "\\:") + "\n");
        assertThat(ask(connector(url), "SELECT current_user")).isEqualTo("listed");
      }
      Files.delete(file);
      assertThat(refusal(url)).hasMessageContaining(".pgpass");
    } finally {
      System.clearProperty("org.postgresql.pgpassfile");
    }
  }

  @Test
  void aSilentConnectionFailsAsPassing() throws Exception {
    try (TestProxy proxy = new TestProxy(TestPostgres.shared());
        Connection connection =
            connector(proxy.url(TestPostgres.shared().database("postgres")) + "?socketTimeout=1")
                .open("test")) {
      proxy.silence();
      assertThatThrownBy(() -> Sql.execute(connection, "SELECT 1"))
          .isInstanceOfSatisfying(
              SQLException.class,
              e -> assertThat(PostgresConnector.explain("ask", e).kind()).isEqualTo(Kind.PASSING));
    }
  }

  @Test
  void verifyFullChecksTheAuthorityAndTheName() throws Exception {
    try (TestPostgres server = TestPostgres.launch()) {
      assumeTrue(server.isLocal());
      String url = server.database("postgres").url() + "?sslmode=verify-full&sslrootcert=root.crt";
      TestCertificate right = TestCertificate.create(folder, "ip:127.0.0.1");
      TestCertificate other = TestCertificate.create(folder, "dns:other.invalid");
      right.install(server);
      assertThat(refusal(url)).hasMessageContainingAll("root.crt", "sslrootcert");
      Files.writeString(folder.resolve("root.crt"), right.certificate());
      assertThat(ask(connector(url), "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
          .isEqualTo("t");

      other.install(server);
      assertThat(refusal(url).kind()).isEqualTo(Kind.NEEDS_ACTION);
      Files.writeString(folder.resolve("root.crt"), other.certificate());
      assertThat(refusal(url)).hasMessageContainingAll("could not be verified", "host name");
    }
  }

  @Test
  void ofSeveralHostsThePrimaryIsTaken() throws SQLException {
    try (TestPostgres first = TestPostgres.launch()) {
      assumeTrue(first.isLocal());
      try (TestPostgres second = first.launchStandby(Map.of())) {
        String url =
            "host=127.0.0.1,127.0.0.1 port=%d,%d user=postgres password=%s"
                .formatted(second.port(), first.port(), first.password());
        assertThat(ask(connector(url), "SHOW port")).isEqualTo("" + first.port());
        first.crash();
        MirrorException none = refusal(url);
        assertThat(none.kind()).isEqualTo(Kind.PASSING);
        assertThat(none).hasMessageContainingAll("is a standby", "refused");
        second.promote();
        assertThat(ask(connector(url), "SHOW port")).isEqualTo("" + second.port());
      }
    }
  }
}
