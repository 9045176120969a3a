/**
 * Streams, CHANGES and AT on the embedded target.
 *
 * <p>A stream is a record of offsets and a DuckDB view. The view reads the relation that a session
 * variable names; while the variable is unset, binding fails with the stream's id in the message,
 * before anything has run and without harm to an open transaction. The session then prepares that
 * stream's rows and tries again. So DuckDB itself tells which streams a statement reads, through
 * any views, macros and CTEs, and a statement that reads none costs nothing.
 *
 * <p>The record lives in the target, so the offset moves in the transaction that uses the rows.
 */
@NullMarked
package io.icemirror.warehouse.streams;

import org.jspecify.annotations.NullMarked;
