package io.icemirror.postgres.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.model.TableName;
import io.icemirror.core.runtime.Secret;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Outline;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.connect.PostgresConnector;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFilterTest {
  private static TestDatabase database;
  private static String owner;
  private static String reader;

  @BeforeAll
  static void createTable() {
    database = TestPostgres.shared().createDatabase();
    owner = database.name() + "_owner";
    reader = database.name() + "_reader";
    database.execute(
        """
        CREATE ROLE %1$s; CREATE ROLE %2$s LOGIN PASSWORD 'reader' IN ROLE pg_read_all_data;
        CREATE SCHEMA app AUTHORIZATION %1$s;
        SET ROLE %1$s;
        CREATE TYPE app.mood AS ENUM ('glad', 'sad');
        CREATE DOMAIN app.small AS int NOT NULL;
        CREATE TABLE app.t (id app.small, tenant int, "No""te" text COLLATE "C", mood app.mood, doc jsonb, at timestamptz, code char(3));
        INSERT INTO app.t VALUES (1, 1, 'a;b', 'glad', '{"k": 1}', '2020-01-01Z', 'ab'), (2, 2, 'B)', 'sad', '{}', '2030-01-01Z', 'abc'),
          (3, NULL, NULL, NULL, NULL, NULL, NULL);
        CREATE SEQUENCE app.counter;
        CREATE FUNCTION app.half(int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT $1 / 2';
        CREATE FUNCTION app.quarter(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN half(half($1)); END';
        CREATE FUNCTION app.role_of(int) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN current_user; END';
        CREATE FUNCTION app.reset(int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE
          AS $$ BEGIN RETURN set_config('role', 'none', true) <> ''; END $$;
        CREATE FUNCTION app.count_up(int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE
          AS $$ BEGIN RETURN nextval('app.counter') > 0; END $$;
        """
            .formatted(owner, reader));
  }

  @AfterAll
  static void dropDatabase() {
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          tenant = 1                            | 1
          TENANT <> 1 -- a comment; with )      | 2
          t.tenant IS NULL OR id = 1            | 1 3
          "No""te" IN ('a;b', $x$B)$x$)         | 1 2
          "No""te" < 'a'                        | 2
          mood = 'sad'                          | 2
          doc ? 'k'                             | 1
          at < '2025-01-01'                     | 1
          code = 'ab'                           | 1
          quarter(id * 2) = 1                   | 2 3
          true                                  | 1 2 3
          former.tenant = 2                     | 2
          to_tsvector('simple', code) @@ 'ab'   | 1
          code <> '''a.b''::regclass'           | 1 2
          """)
  void letsThroughWhatPostgresWould(String condition, String expected) throws Exception {
    assertThat(passing(database.url(), condition)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          tenant = 1) OR (true                  | is not one expression
          true; SELECT 1                        | is not one expression
          true /* open                          | is not one expression
          code = 'open                          | is not one expression
          tenant = 1, true                      | is not valid
          tenant =                              | syntax error
          tenant                                | must be type boolean
          tenant_id = 1                         | column "tenant_id" does not exist
          tenant IN (SELECT 1)                  | cannot use subquery
          at > now()                            | is not immutable
          at > 'yesterday'                      | is not immutable
          random() < 0.5                        | is not immutable
          id::oid = 'app.t'::regclass           | its regclass constant
          id::oid = ANY ('{app.mood}'::regtype[]) | its regtype constant
          id::oid = 'app'::regnamespace         | its regnamespace constant
          tableoid > 0                          | system column
          t IS NOT NULL                         | the row as a whole
          """)
  void saysWhatIsWrong(String condition, String fault) throws SQLException {
    try (Connection connection = connect(database.url())) {
      assertThatThrownBy(() -> filter(connection, condition).check(connection))
          .isInstanceOf(UnusableExpressionException.class)
          .hasMessageContainingAll(fault, "Correct it");
    }
  }

  @Test
  void allConditionsApply() throws Exception {
    assertThat(passing(database.url(), "id = 1 OR id = 2", "id = 3 OR half(id) = 1"))
        .isEqualTo("2");
  }

  @Test
  void functionsRunAsTheOwnerAndReadOnly() throws Exception {
    assertThat(passing(database.url(), "role_of(id) = '" + owner + "'")).isEqualTo("1 2 3");
    assertThatThrownBy(() -> passing(database.url(), "app.reset(id)"))
        .hasMessageContaining("cannot set parameter \"role\"");
    assertThatThrownBy(() -> passing(database.url(), "count_up(id)"))
        .hasMessageContaining("read-only");
    assertThat(database.number("SELECT count(*) FROM pg_proc WHERE proname ~ '^icemirror'"))
        .isZero();
  }

  @Test
  void aLesserRoleRunsNobodysCodeUntilItIsAMemberOfTheOwner() throws Exception {
    String url = database.url(reader, "reader");
    assertThat(passing(url, "mood = 'sad' AND id > 0")).isEqualTo("2");
    String grant = "GRANT %s TO %s;".formatted(owner, reader);
    assertThatThrownBy(() -> passing(url, "half(id) = 1")).hasMessageContaining(grant);
    database.execute(grant);
    assertThat(passing(url, "role_of(id) = '" + owner + "'")).isEqualTo("1 2 3");
  }

  private static String passing(String url, String... conditions) throws Exception {
    try (Connection connection = connect(url)) {
      CheckedFilter checked = filter(connection, conditions).check(connection);
      Queries.execute(connection, "BEGIN;" + checked.preparation());
      return Queries.text(
              connection,
              "SELECT string_agg(id::text, ' ' ORDER BY id) FROM app.t t WHERE "
                  + ExpressionText.forDriver(checked.condition(connection)))
          .orElse("");
    }
  }

  private static RowFilter filter(Connection connection, String... conditions) throws SQLException {
    SourceConfig config = SourceConfig.of(Secret.literal(database.url()), "app.t");
    return RowFilter.of(
        Outline.ofSelected(connection, new InstalledNames("test"), config).get(0).table(),
        List.of(new TableName("app", "former")),
        List.of(conditions));
  }

  private static Connection connect(String url) {
    return new PostgresConnector("test", SourceConfig.of(Secret.literal(url), "app.*"))
        .open("test");
  }
}
