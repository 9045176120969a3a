package io.icemirror.job.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Secret;
import io.icemirror.snowflake.SnowflakeConfig;
import io.icemirror.snowflake.apply.TableType;
import io.icemirror.snowflake.connect.Login;
import io.icemirror.snowflake.transport.IcebergAccess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnowflakeSectionTest {
  private static final String START =
      """
      name: shop
      source:
        url: postgresql://app@localhost/shop
        tables: [public.*]
      target:
        type: snowflake
        account: myorg-my_account
        user: mirror
        database: shop
        warehouse: small
      """;

  @TempDir Path folder;

  private SnowflakeConfig read(String... lines) throws IOException {
    String text = START + String.join("\n", lines).indent(2);
    Path file = Files.writeString(folder.resolve("mirror.yaml"), text);
    return (SnowflakeConfig) MirrorConfig.read(file).target();
  }

  @Test
  void defaultsNeverWakeTheWarehouseBetweenAppliesAndLeaveTheKeyUnread() throws IOException {
    SnowflakeConfig config = read("private-key: ${file:absent.p8}");

    assertThat(config.apply().applyInterval()).isEqualTo(Duration.ofMinutes(10));
    assertThat(config.apply().liveInterval()).isEqualTo(Duration.ofMinutes(10));
    assertThat(config.iceberg()).isNull();
    assertThat(config.tables()).isEqualTo(TableType.STANDARD);
    assertThat(config.login().credential())
        .isEqualTo(new Login.KeyPair(new Secret("${file:absent.p8}", folder.toString()), null));
    assertThat(config.describe())
        .isEqualTo("Snowflake database SHOP at myorg-my-account.snowflakecomputing.com");
  }

  @Test
  void icebergIsChosenSeparatelyForTheTransportAndTheTables() throws IOException {
    SnowflakeConfig config =
        read(
            "token: ${TOKEN}",
            "transport: iceberg",
            "iceberg: {external-volume: v, catalog-integration: c, catalog-source: rest}",
            "table-type: iceberg",
            "secure-views: true");

    assertThat(config.iceberg()).isEqualTo(new IcebergAccess("v", "c", true, null));
    assertThat(config.tables()).isEqualTo(new TableType(true, null));
    assertThat(config.secureViews()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          role: r                          | private-key or target.token is required
          password: p                      | Set private-key or token
          token: t; private-key: k         | only one of them
          token: t; url: http://a.invalid  | Use https
          token: t; table-volume: v        | table-type: iceberg
          token: t; transport: iceberg     | external-volume is required
          token: t; warehuose: w           | nearest known key is 'warehouse'
          """)
  void mistakesAreNamed(String lines, String message) {
    assertThatThrownBy(() -> read(lines.split("; ")))
        .isInstanceOf(MirrorException.class)
        .hasMessageContaining(message);
  }
}
