/**
 * The meta log and the data files that it names. {@link io.icemirror.core.log.Lake} is the way in.
 *
 * <p>{@link io.icemirror.core.log.MetaLog#append} swaps one pointer in the catalog. That is the
 * commit point on which the exactly-once argument of docs/architecture.md rests.
 *
 * <p>A target reads the files' rows through SQL of its own, or through {@link
 * io.icemirror.core.log.DeltaReader}.
 */
@NullMarked
package io.icemirror.core.log;

import org.jspecify.annotations.NullMarked;
