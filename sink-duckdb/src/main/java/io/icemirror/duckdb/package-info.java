/**
 * DuckDB's dialect, its DDL, and its share of the apply protocol.
 *
 * <p>Nothing in the file depends on this code: the views name Parquet files by path, so that any
 * DuckDB client can read them.
 */
@NullMarked
package io.icemirror.duckdb;

import org.jspecify.annotations.NullMarked;
