/**
 * The vertex that keeps the target: the applier, the target's own background work, the table
 * catalog that sources ask, and the gauges that judge the whole job.
 *
 * <p>No edge leads to it from capture or pipes, so it is a failover region of its own. It follows
 * the meta log as any other reader does.
 */
@NullMarked
package io.icemirror.operators.apply;

import org.jspecify.annotations.NullMarked;
