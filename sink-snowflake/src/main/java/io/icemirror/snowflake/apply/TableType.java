package io.icemirror.snowflake.apply;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What kind the target tables are.
 *
 * @param iceberg whether they are Iceberg tables that Snowflake manages
 * @param volume the external volume for those; null for the database's default
 */
public record TableType(boolean iceberg, @Nullable String volume) implements Serializable {
  public static final TableType STANDARD = new TableType(false, null);
}
