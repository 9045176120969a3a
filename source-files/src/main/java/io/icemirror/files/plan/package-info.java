/**
 * Decides what is loaded, and by which loader.
 *
 * <p>The planner holds each path from when it is queued until the log has its record, so it loses
 * no file. When in doubt it has a file loaded again. It keeps nothing that the log, the inbox and
 * the stages cannot give it again.
 */
@NullMarked
package io.icemirror.files.plan;

import org.jspecify.annotations.NullMarked;
