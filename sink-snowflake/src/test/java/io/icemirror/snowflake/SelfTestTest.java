package io.icemirror.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Finding;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.snowflake.connect.SnowflakeConnection;
import io.icemirror.snowflake.connect.SnowflakeConnector;
import io.icemirror.snowflake.selftest.SelfTest;
import io.icemirror.snowflake.standin.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SelfTestTest {
  private static final Path GOLDEN = Path.of("src/test/resources/statements.sql");

  @RegisterExtension final WithStandIn standIn = new WithStandIn();
  @TempDir Path folder;

  /** After reviewing a change, write the file anew with {@code -Dgolden.update=true}. */
  @Test
  void passesOnEveryTransportWithTheReviewedStatements() throws Exception {
    Set<Set<String>> seen = new HashSet<>();
    StringBuilder statements = new StringBuilder();
    for (Setup setup : Setup.values()) {
      statements.append("-- ").append(setup).append("\n\n");
      List<Finding> findings =
          run(
              setup,
              sql -> {
                String plain = withoutChance(sql);
                // The self-test's own comparisons are no part of an apply.
                if (!plain.startsWith("SELECT COUNT(*) AS N0") && seen.add(keywords(plain))) {
                  statements.append(plain).append(";\n\n");
                }
              });
      assertThat(findings).filteredOn(finding -> finding.level() != Finding.Level.OK).isEmpty();
      assertThat(findings)
          .extracting(Finding::subject)
          .contains("MERGE", "SELECT SYSTEM$ABORT_TRANSACTION", "applied changes in scalars");
    }
    if (Boolean.getBoolean("golden.update")) {
      Files.writeString(GOLDEN, statements);
    }
    assertThat(statements.toString()).isEqualTo(Files.readString(GOLDEN));
    try (SnowflakeConnection connection =
        new SnowflakeConnection(
            new SnowflakeConnector(Setup.login(standIn.in(folder)), "m"),
            "t",
            SnowflakeConnection.Listener.NONE)) {
      assertThat(connection.query("SHOW SCHEMAS"))
          .extracting(row -> row.text("name"))
          .containsExactly("PUBLIC");
    }
    assertThat(folder.resolve("lake")).isEmptyDirectory();
  }

  @Test
  void namesTheFormThatIsRefused() throws Exception {
    standIn
        .in(folder)
        .intercept(sql -> sql.startsWith("COPY") ? StandIn.Fault.REFUSE : StandIn.Fault.NONE);

    assertThat(run(Setup.STAGE, sql -> {}))
        .filteredOn(finding -> finding.level() == Finding.Level.PROBLEM)
        .extracting(Finding::subject)
        .containsExactly("COPY INTO", "self-test");
  }

  private List<Finding> run(Setup setup, Consumer<String> transcript) throws InterruptedException {
    StandIn service = standIn.in(folder);
    LogConfig log =
        new LogConfig(folder + "/lake", Duration.ofSeconds(1), Duration.ofDays(1), Map.of());
    service.addRestCatalog("REST_CATALOG", name -> newestMetadata(log, name));
    return new SelfTest(
            setup.config(service, folder, ApplyConfig.every(Duration.ZERO)).settings(),
            log,
            transcript)
        .run();
  }

  /** The self-test's log has its name in its namespace. */
  private static String newestMetadata(LogConfig log, String table) {
    String mirror = table.replaceAll("^icemirror_|\\..*", "");
    LogConfig scratch =
        new LogConfig(
            log.location() + "/" + mirror, log.batchInterval(), log.retention(), Map.of());
    try (Lake lake = Lake.find(mirror, scratch).orElseThrow()) {
      return lake.changeLogMetadata(Integer.parseInt(table.replaceAll(".*_", ""))).orElseThrow();
    }
  }

  /** Statements with the same keywords and functions count as one form. */
  private static Set<String> keywords(String sql) {
    return new HashSet<>(List.of(sql.replaceAll("\"[^\"]*\"|'[^']*'|\\d", " ").split("\\W+")));
  }

  private static String withoutChance(String sql) {
    return sql.replaceAll("ICEMIRROR_SELF_TEST_\\w{8}", "SCRATCH")
        .replaceAll("self_test_\\w{8}", "self_test")
        .replaceAll("(?!123e4567|0{8})\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", "<uuid>")
        .replaceAll("file://.*/\\*", "file:///tmp/upload/*")
        .replaceAll("ABORT_TRANSACTION\\(\\d+", "ABORT_TRANSACTION(1")
        .replaceAll(
            "(?<=[ (]|\\('|, ')(?!9223372036854775807|10{19})\\d{11,}(?=[,)]|\\.parquet)", "77");
  }
}
