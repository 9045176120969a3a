/**
 * What the process supplies to the rest: the clock, all threads, secrets, and the one policy under
 * which background loops run.
 *
 * <p>The loops run in the JobManager and in several TaskManagers, which share nothing but the log's
 * storage. So a loop that fails says so on the status board, where {@code status} and the gauges
 * find it.
 */
@NullMarked
package io.icemirror.core.runtime;

import org.jspecify.annotations.NullMarked;
