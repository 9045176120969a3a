/**
 * The pipes' part in each commit, and the upkeep of their ledger.
 *
 * <p>Each file loads once because its rows and its record are one entry of the meta log, and
 * because the recorder takes a submission only if none of its files has a record that the planner
 * had not seen when it assigned them. That is judged on the very state that the entry follows. So a
 * file may be loaded twice, and a submission be read twice, without harm.
 */
@NullMarked
package io.icemirror.files.commit;

import org.jspecify.annotations.NullMarked;
