/**
 * Writes the log's Parquet files.
 *
 * <p>Writing Parquet bounds the speed of a snapshot, and a general writer spends most of its time
 * on an object and several calls for each value. This one appends a value's bytes to its column's
 * page and does nothing else: null masks cost something only where there is a null, statistics are
 * one pass over a finished page, and a column with one value in the whole file is a dictionary of
 * one entry. The files use only Parquet's oldest features (version 1 pages) and Iceberg's physical
 * types, so that every reader takes them.
 */
@NullMarked
package io.icemirror.core.log.parquet;

import org.jspecify.annotations.NullMarked;
