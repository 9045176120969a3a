/**
 * The apply protocol of every SQL target. A target supplies a {@link
 * io.icemirror.targetsql.apply.SqlSink}, and {@link io.icemirror.targetsql.apply.SqlApplySession}
 * does the rest.
 *
 * <p>The target keeps a position row and a record of each table, which change in the same
 * transaction as the rows. That transaction begins by moving the position row on condition that it
 * is as the applier last saw it, which shuts out a replay and a superseded job.
 */
@NullMarked
package io.icemirror.targetsql.apply;

import org.jspecify.annotations.NullMarked;
