package io.icemirror.snowflake.apply;

import io.icemirror.snowflake.connect.Login;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.transport.IcebergAccess;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide what an apply sends.
 *
 * @param iceberg how Snowflake reads the change logs in place; null if we upload them to a stage
 */
public record SinkSettings(
    Login login, @Nullable IcebergAccess iceberg, TableType tables, boolean secureViews) {
  public String describe() {
    return "Snowflake database %s at %s"
        .formatted(Quoting.stored(login.database()), login.address().getAuthority());
  }
}
