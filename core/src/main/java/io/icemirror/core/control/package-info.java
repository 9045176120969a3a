/**
 * How the parts of a job and the commands reach each other, since they share only the log's
 * storage: requests, status, notices and readers' pins.
 *
 * <p>Lag and goals are worked out from the log and from what the job has proven so far, never from
 * a part's own estimate of its delay. A part that is stuck proves nothing new, so its silence shows
 * as lag.
 */
@NullMarked
package io.icemirror.core.control;

import org.jspecify.annotations.NullMarked;
