/**
 * Pipes: files that are loaded as they arrive, each once. This package is the job's way in.
 *
 * <p>A file travels one way, through three packages that share nothing but the log's storage:
 *
 * <ol>
 *   <li>{@code plan} finds it, looks at its table, and assigns it to a loader.
 *   <li>{@code load} writes its rows to a data file, and leaves a submission in the storage.
 *   <li>{@code commit} takes the submission at the next commit, and logs the rows with their
 *       record.
 * </ol>
 *
 * <p>The planner learns from the log that a file has been loaded. Only a file that was not loaded
 * comes back from its loader, to be queued again.
 */
@NullMarked
package io.icemirror.files;

import org.jspecify.annotations.NullMarked;
