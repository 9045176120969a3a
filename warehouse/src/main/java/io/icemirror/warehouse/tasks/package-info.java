/**
 * Tasks: statements that the job runs on a schedule, or when a condition holds.
 *
 * <p>The job runs one at a time, and no other process has the file meanwhile, so no two runs
 * overlap. It is recorded, and its task's next due time moved, before its statements start: a crash
 * therefore never repeats a run. What the lost run had not consumed is still in its streams for the
 * next.
 */
@NullMarked
package io.icemirror.warehouse.tasks;

import org.jspecify.annotations.NullMarked;
