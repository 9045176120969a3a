/**
 * What a source may know of the user's own tables in the target, and how it may change them.
 *
 * <p>These are plain values and interfaces, so that a source needs neither a target's module nor
 * its SQL.
 */
@NullMarked
package io.icemirror.sql.tables;

import org.jspecify.annotations.NullMarked;
