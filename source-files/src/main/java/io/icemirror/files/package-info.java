/**
 * Pipes: files that are loaded as they arrive, each once. This package is the job's way in.
 *
 * <p>A file takes four steps, each in another part of the job:
 *
 * <ol>
 *   <li>{@code plan} finds it, by a listing or in the {@code Inbox}, looks at its table, and sends
 *       it through Flink to a loader.
 *   <li>{@code load} writes its rows to a data file, and leaves a {@code Submission} in the log's
 *       storage.
 *   <li>{@code commit} takes the submission at the next commit, and logs the rows with their
 *       record.
 *   <li>The applier appends the rows to the target's table. An Iceberg table gets them from {@code
 *       IcebergPublisher} instead.
 * </ol>
 *
 * <p>A loader tells the planner which files it has submitted, and which are to be queued again.
 * That a file has been loaded, the planner learns only from the log.
 */
@NullMarked
package io.icemirror.files;

import org.jspecify.annotations.NullMarked;
