/**
 * Copies tables. One mechanism serves the first copy, a new table, a rewritten one and a lost slot.
 *
 * <p>A table is copied as of one LSN, a temporary slot's consistent point L. The obvious
 * alternative, to copy whenever and replay the stream over it, needs keys and upserts, and passes
 * through states that the source never had. The copy and the stream share nothing but the meta log,
 * so the stream never waits.
 *
 * <p>Rewrites and TRUNCATE are not MVCC-safe. Each range therefore locks its table and then checks
 * that the table's storage is still that of L.
 */
@NullMarked
package io.icemirror.postgres.snapshot;

import org.jspecify.annotations.NullMarked;
