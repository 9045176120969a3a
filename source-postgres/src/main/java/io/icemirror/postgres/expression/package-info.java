/**
 * Has Postgres evaluate generated columns and row filters.
 *
 * <p>An expression may call anybody's functions. Unless it is made of built-in parts only, it runs
 * inside a {@code SECURITY DEFINER} function of the table's owner, because code can undo a {@code
 * SET ROLE}. That function is temporary, and its transaction is always rolled back. So no dump,
 * {@code DROP ROLE} or {@code REASSIGN OWNED} ever meets it, and nothing is left to uninstall.
 *
 * <p>Postgres's errors can quote values, so only the SQLSTATE of a failed evaluation is passed on.
 */
@NullMarked
package io.icemirror.postgres.expression;

import org.jspecify.annotations.NullMarked;
