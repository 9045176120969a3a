/**
 * The apply protocol of every SQL target. A target supplies a {@link
 * io.icemirror.targetsql.apply.SqlSink}, and {@link io.icemirror.targetsql.apply.SqlApplySession}
 * does the rest.
 *
 * <p>Beside the rows, the target keeps a position row and a record of each table.
 */
@NullMarked
package io.icemirror.targetsql.apply;

import org.jspecify.annotations.NullMarked;
