/**
 * The vertex of pipes. Its enumerator hosts the planner, and its readers load files on threads of
 * their own, so that no file delays a checkpoint. Flink holds none of its state: the log does.
 */
@NullMarked
package io.icemirror.operators.pipes;

import org.jspecify.annotations.NullMarked;
