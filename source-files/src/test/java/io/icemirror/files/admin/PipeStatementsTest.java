package io.icemirror.files.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.icemirror.files.PipeRig;
import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipeStatementsTest {
  @TempDir Path home;
  private PipeRig rig;

  @BeforeEach
  void start() throws IOException {
    rig = new PipeRig(home, PipeRig.config());
    rig.sql("CREATE SCHEMA app; CREATE TABLE t (id int); CREATE TABLE app.t (id int)");
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void creatingAPipeKeepsTheSessionsSchemaSettingsAndTemporaryTables() {
    assertThat(
            rig.sql(
                """
                USE app; CREATE PIPE p AS COPY INTO t FROM @inbox; SELECT current_schema();
                SET threads = 7; CREATE TEMP TABLE scratch AS SELECT 42;
                CREATE PIPE q AS COPY INTO t FROM @inbox;
                SELECT current_schema(), current_setting('threads'), * FROM scratch"""))
        .containsExactly("app", "app|7|42");
  }

  @Test
  void aPipeMadeAfterUseLoadsWhatItsNamesMeantThen() throws Exception {
    rig.sql(
        """
        CREATE FILE FORMAT f SKIP_HEADER = 0; USE app; CREATE FILE FORMAT f SKIP_HEADER = 1;
        CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox FILE_FORMAT = f;
        CREATE STAGE inbox URL = '%s'"""
            .formatted(home.resolve("elsewhere").toUri()));
    rig.drop("a.csv", "1\n2\n");
    rig.untilRecords(1);

    assertThat(rig.sql("FROM app.t; FROM main.t")).containsExactly("2");
    assertThat(rig.sql("DESCRIBE PIPE app.p").get(0))
        .contains("|p|shop|app|COPY INTO app.t FROM @inbox FILE_FORMAT = app.f|");
  }

  @Test
  void everySpellingOfABareNameGetsItsSchema() {
    assertThat(
            rig.sql(
                """
                CREATE SCHEMA "it's/a"; USE "it's/a"; CREATE TABLE "T" (id int);
                CREATE STAGE s URL = '%s'; CREATE FILE FORMAT f;
                CREATE PIPE p AS COPY INTO "T" FROM '@s/a b' FILE_FORMAT = (FORMAT_NAME = 'f');
                CREATE PIPE q AS COPY INTO app.t FROM (SELECT $1 FROM @s/x);
                SHOW PIPES"""
                    .formatted(rig.inbox().toUri())))
        .map(row -> row.split("\\|")[4])
        .containsExactly(
            """
            COPY INTO "it's/a"."T" FROM '@"it''s/a".s/a b' FILE_FORMAT = (FORMAT_NAME = '"it''s/a".f')""",
            """
            COPY INTO app.t FROM (SELECT $1 FROM @"it's/a".s/x)""");
  }

  @Test
  void allKindsOfObjectBehaveAlike() {
    Map<String, String> kinds =
        Map.of(
            "STREAM", "ON TABLE t",
            "TASK", "AS SELECT 1",
            "STAGE", "URL = '" + rig.inbox().toUri() + "'",
            "FILE FORMAT", "TYPE = JSON",
            "PIPE", "AS COPY INTO t FROM @inbox",
            "ICEBERG TABLE", "(id int)");
    kinds.forEach(
        (kind, rest) -> {
          UnaryOperator<String> fill = text -> text.replace("KIND", kind).replace("REST", rest);
          rig.sql(
              fill.apply(
                  """
                  CREATE KIND x_1 REST; USE app; CREATE KIND xy1 REST;
                  CREATE OR REPLACE KIND XY1 REST; CREATE KIND IF NOT EXISTS xy1 REST"""));
          Map.of(
                  "SHOW KINDS LIKE 'X_1'", 2,
                  "SHOW TERSE KINDS LIKE $$x\\_1$$", 1,
                  "SHOW KINDS IN SCHEMA app", 1,
                  "USE app; SHOW KINDS IN SCHEMA STARTS WITH 'XY'", 1,
                  "SHOW KINDS IN DATABASE STARTS WITH 'x'", 2,
                  "SHOW KINDS STARTS WITH 'y'", 0)
              .forEach(
                  (show, count) ->
                      assertThat(rig.sql(fill.apply(show))).as(fill.apply(show)).hasSize(count));
          assertThat(rig.sql(fill.apply("DESCRIBE KIND shop.app.xy1"))).isNotEmpty();
          assertThat(failure(fill.apply("CREATE KIND X_1 REST")))
              .isEqualTo(SqlError.ALREADY_EXISTS);
          assertThat(failure(fill.apply("DROP KIND xy1"))).isEqualTo(SqlError.DOES_NOT_EXIST);
          assertThat(failure(fill.apply("CREATE KIND z CLONE x_1")))
              .isEqualTo(SqlError.UNSUPPORTED);
          assertThat(
                  rig.sql(
                      fill.apply(
                          """
                          USE app; DROP KIND xy1; DROP KIND x_1; DROP KIND IF EXISTS x_1;
                          SHOW KINDS LIKE 'x%'""")))
              .isEmpty();
        });
  }

  @Test
  void aTaskRunsTheStatementsOfPipesWhenItRunsAndNotWhenItIsCreated() throws Exception {
    rig.drop("a.csv", "1\n");
    rig.sql(
        """
        CREATE TABLE seen (status text);
        CREATE TASK app.load AS BEGIN
          CREATE STAGE s URL = '%s';
          CREATE PIPE p AS COPY INTO t FROM @s;
          ALTER PIPE p REFRESH;
          SET status = SYSTEM$PIPE_STATUS('p');
          INSERT INTO main.seen SELECT $status ->> 'executionState';
        END"""
            .formatted(rig.inbox().toUri()));
    assertThat(rig.sql("SHOW PIPES")).isEmpty();

    rig.sql("EXECUTE TASK app.load");
    rig.untilRecords(1);

    assertThat(rig.sql("FROM seen; FROM app.t")).containsExactly("RUNNING", "1");
    assertThat(failure("CREATE TASK bad AS ALTER PIPE p REFRESH NOW"))
        .isEqualTo(SqlError.SYNTAX_ERROR);
  }

  @Test
  void aViewMayNotKeepThePipeStatusOfOneMoment() {
    assertThat(failure("CREATE OR REPLACE VIEW v AS SELECT SYSTEM$PIPE_STATUS('p')"))
        .isEqualTo(SqlError.UNSUPPORTED);
  }

  private SqlError failure(String script) {
    return catchThrowableOfType(SqlException.class, () -> rig.sql(script)).error();
  }
}
