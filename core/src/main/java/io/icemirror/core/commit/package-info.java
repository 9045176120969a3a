/**
 * Turns what parallel writers report, and what other sources propose, into entries of the meta log.
 *
 * <p>The stream is cut into numbered blocks. A writer's files hold the rows of several blocks, all
 * of one <em>segment</em>; a new segment starts at every schema operation, and at the start of a
 * transaction that spans blocks. Blocks wait here until they can be logged by the first rule of the
 * exactly-once argument in docs/architecture.md, so it does not matter which writers a checkpoint
 * has flushed.
 */
@NullMarked
package io.icemirror.core.commit;

import org.jspecify.annotations.NullMarked;
