/**
 * Finds the values whose text has changed though their rows have not. A {@code regclass} and its
 * kin store an OID and print its present name, and {@code money} inside a composite value prints in
 * the database's locale.
 *
 * <p>Names are compared between looks at the catalog, and not reported by event triggers: roles and
 * temporary objects fire none, and one command can rename objects that it does not list. A table is
 * then read to see whether a value names a changed object, which is far cheaper than a snapshot.
 */
@NullMarked
package io.icemirror.postgres.spelling;

import org.jspecify.annotations.NullMarked;
