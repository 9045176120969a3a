package io.icemirror.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.Finding;
import io.icemirror.e2e.harness.TestMirror;
import io.icemirror.postgres.PostgresAdmin;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code target.schemas}. */
class TargetSchemasTest {
  private final TestMirror mirror = new TestMirror();

  @BeforeEach
  void create() {
    mirror.write(
        """
        CREATE SCHEMA app_2;
        CREATE TABLE app.t AS SELECT 'of app' AS note;
        CREATE TABLE app_2.t AS SELECT 'of app_2' AS note;
        """);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  private void runWith(Map<String, String> schemas, String... expected) {
    mirror.stop();
    mirror.schemas(schemas).start();
    assertNames(expected);
  }

  private void assertNames(String... expected) {
    mirror.assertMirrored();
    assertThat(mirror.state().mirroredTables())
        .map(table -> table.shape().target().schema() + "." + table.shape().target().table())
        .containsExactly(expected);
    mirror.judge(oracle -> oracle.assertNothingLeftOver(List.of("app", "app_2", "raw")));
  }

  @Test
  void tablesMoveWithTheSettingAndAreNotCopiedAgain() {
    runWith(Map.of("app", "raw"), "raw.t", "app_2.t");
    long before = mirror.state().position();
    runWith(Map.of("app", "raw", "app_2", "RAW"), "raw.t", "raw.t_2");
    runWith(Map.of(), "app.t", "app_2.t");
    runWith(Map.of("app", "app_2", "app_2", "app"), "app_2.t", "app.t");
    assertThat(mirror.copiedSince(before)).isEmpty();

    mirror.write(
        "CREATE TABLE app.u AS SELECT 1 AS n; ALTER TABLE app_2.t RENAME TO v; ALTER TABLE app_2.v SET SCHEMA app");
    assertNames("app_2.t", "app_2.v", "app_2.u");
    mirror.write("DROP SCHEMA app_2; ALTER SCHEMA app RENAME TO app_2");
    assertNames("app.t", "app.v", "app.u");
  }

  private List<String> findings(Map<String, String> schemas) {
    try (PostgresAdmin admin = mirror.schemas(schemas).admin()) {
      return admin.check(Optional.empty(), mirror.spec().target().limits()).stream()
          .filter(finding -> finding.subject().equals("target.schemas"))
          .map((Finding finding) -> finding.level() + " " + finding.message())
          .toList();
    }
  }

  @Test
  void checkNamesTheEntriesThatWillSurprise() {
    assertThat(findings(Map.of("app", "raw"))).isEmpty();
    assertThat(findings(Map.of("App", "raw")))
        .singleElement()
        .asString()
        .startsWith("WARNING")
        .contains("write app");
    assertThat(findings(Map.of("app", "IceMirror"))).singleElement().asString().startsWith("ERROR");
    assertThat(findings(Map.of("app", "app_2")))
        .singleElement()
        .asString()
        .contains("app.t and app_2.t", "t_2");
  }

  @Test
  void checkWarnsOfASchemaThatDuckDbTakesForADatabase() {
    mirror.write("CREATE SCHEMA system; CREATE TABLE system.t (id int)");

    assertThat(mirror.tables("app.*", "system.*").schemas(Map.of("app", "Temp")).checkWarnings())
        .filteredOn(warning -> warning.contains("ambiguous"))
        .satisfiesExactly(
            warning -> assertThat(warning).contains("named Temp", "Give app another name"),
            warning -> assertThat(warning).contains("named system", "Give system another name"));
  }
}
