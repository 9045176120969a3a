/**
 * The one owner of the database file in a process.
 *
 * <p>DuckDB lets one process open a file. The engine opens it for the first lease and closes it
 * after the last, so that a plain DuckDB client can have it in between. It tells its subscribers of
 * every commit of ours, and looks at the file only to learn of other processes' writes.
 */
@NullMarked
package io.icemirror.duckdb.engine;

import org.jspecify.annotations.NullMarked;
