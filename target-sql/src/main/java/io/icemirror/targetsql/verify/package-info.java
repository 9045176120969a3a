/**
 * Compares a source table with its target by checksums, while both go on changing.
 *
 * <p>The source is read in a snapshot at one LSN. The target is read in one statement, as {@code
 * $live} with the rows of {@code $changes} from that LSN on taken back: a checksum is a sum, so a
 * later insert is subtracted and a later delete added. Each side spells every value the same way,
 * hashes its rows, and sums them by ranges of the hash. Only ranges that differ are looked into.
 */
@NullMarked
package io.icemirror.targetsql.verify;

import org.jspecify.annotations.NullMarked;
