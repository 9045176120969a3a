/**
 * The meta log and the data files that it names. {@link io.icemirror.core.log.Lake} is the way in.
 *
 * <p>The meta log is the truth: a batch exists once {@link io.icemirror.core.log.MetaLog#append}
 * has swapped one pointer in the catalog, and only after every file that it names is durable.
 */
@NullMarked
package io.icemirror.core.log;

import org.jspecify.annotations.NullMarked;
