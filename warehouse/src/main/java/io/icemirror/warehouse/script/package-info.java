/**
 * Runs users' statements on DuckDB, with Snowflake's spelling of streams, time travel and tasks.
 *
 * <p>A statement that has none of those phrases goes to DuckDB as it was written, after one pass of
 * the lexer. Nothing else of this package, and nothing of the log, is loaded for it.
 */
@NullMarked
package io.icemirror.warehouse.script;

import org.jspecify.annotations.NullMarked;
