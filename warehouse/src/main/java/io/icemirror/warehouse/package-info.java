/**
 * The embedded target as users meet it: a DuckDB file that mirrors the log, and has streams, tasks
 * and Snowflake's spelling for them.
 */
@NullMarked
package io.icemirror.warehouse;

import org.jspecify.annotations.NullMarked;
