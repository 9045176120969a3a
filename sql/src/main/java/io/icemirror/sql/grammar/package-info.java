/** Reads the clauses that statements about several kinds of object have in common. */
@NullMarked
package io.icemirror.sql.grammar;

import org.jspecify.annotations.NullMarked;
