/**
 * Postgres's types and values, and what they become in the log.
 *
 * <p>A value reaches us as text from the stream and, if its type is simple, in binary from COPY.
 * Both forms must give the same cell, because a D row from the stream cancels an S row from a
 * snapshot by comparing equal to it. So each codec decides what fits from the value alone, and
 * rebuilds Postgres's own text where a binary value is not ordinary.
 *
 * <p>A value is <i>unfit</i> if its field's type cannot hold it. Only the files of pinned columns
 * have such values. Any other value is shown to a {@link io.icemirror.postgres.values.Gauge} first,
 * and its column is widened for it.
 */
@NullMarked
package io.icemirror.postgres.values;

import org.jspecify.annotations.NullMarked;
