/**
 * The pipes' part in each commit, and the upkeep of their ledger.
 *
 * <p>Each file's rows are logged once because they and its record are one entry of the meta log,
 * and because the recorder takes a submission only if none of its files has a record that the
 * planner had not seen when it assigned them. That is judged on the very state that the entry
 * follows. So two loaders may submit the same file, and the recorder may read a submission twice,
 * without harm.
 */
@NullMarked
package io.icemirror.files.commit;

import org.jspecify.annotations.NullMarked;
