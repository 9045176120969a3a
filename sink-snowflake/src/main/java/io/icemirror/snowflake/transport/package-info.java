/** The two ways in which Snowflake comes to read the log's rows: uploads, or Iceberg in place. */
@NullMarked
package io.icemirror.snowflake.transport;

import org.jspecify.annotations.NullMarked;
