/**
 * Builders for the statements and views that move rows from the log into a target.
 *
 * <p>The builders write what DuckDB and Snowflake have in common, and ask a {@link
 * io.icemirror.targetsql.rows.Dialect} for the rest. They use no row ids, no {@code WITH} before
 * DML and no correlated subquery, and keep DDL apart from DML, because Snowflake commits at every
 * DDL.
 */
@NullMarked
package io.icemirror.targetsql.rows;

import org.jspecify.annotations.NullMarked;
